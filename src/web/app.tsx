import { type ReactNode, useEffect, useRef } from 'react';
import { Link, NavLink, Route, Routes, useLocation } from 'react-router';
import type { Me } from '../contract/token.js';
import { get } from './api/client.js';
import { logOut } from './api/login.js';
import { MeContext } from './api/me.js';
import { announce, useLogin } from './api/token.js';
import { useLive } from './api/use-live.js';
import { CalendarScreen } from './calendar/calendar-screen.js';
import { CampaignScreen } from './campaigns/campaign-screen.js';
import { CampaignsScreen } from './campaigns/campaigns-screen.js';
import { FleetScreen } from './fleet/fleet-screen.js';
import { NewUpgradeScreen } from './new-upgrade/new-upgrade-screen.js';
import { ScheduleScreen } from './schedules/schedule-screen.js';
import { SchedulesScreen } from './schedules/schedules-screen.js';
import { SignIn } from './sign-in.js';
import { Missing } from './ui/layout.js';
import { Loaded } from './ui/loaded.js';
import { Notice } from './ui/notice.js';
import { inViewerZone } from './ui/time.js';
import { UpgradeScreen } from './upgrades/upgrade-screen.js';
import { UpgradesScreen } from './upgrades/upgrades-screen.js';

/** The server lists these paths too, in console.module.ts. */
function Screens(): ReactNode {
  const { pathname } = useLocation();
  return (
    <Routes key={pathname}>
      <Route path="/" element={<FleetScreen />} />
      <Route path="/upgrades" element={<UpgradesScreen />} />
      <Route path="/upgrades/new" element={<NewUpgradeScreen />} />
      <Route path="/upgrades/:id" element={<UpgradeScreen />} />
      <Route path="/calendar" element={<CalendarScreen />} />
      <Route path="/campaigns" element={<CampaignsScreen />} />
      <Route path="/campaigns/:name" element={<CampaignScreen />} />
      <Route path="/schedules" element={<SchedulesScreen />} />
      <Route path="/schedules/:name" element={<ScheduleScreen />} />
      <Route path="*" element={<Missing noun="page" to="/" link="Go to the fleet" />} />
    </Routes>
  );
}

function Shell({ notice }: { notice?: string }): ReactNode {
  const me = useLive('me', () => get<Me>('/me'), 60_000);
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);
  const shown = useRef(pathname);
  useEffect(() => {
    if (shown.current === pathname) return;
    shown.current = pathname;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [pathname]);
  return (
    <>
      <a className="skip button" href="#main">
        Skip to the content
      </a>
      <header className="top">
        <Link className="brand" to="/">
          Drover
        </Link>
        <nav aria-label="Screens">
          <NavLink to="/" end>
            Fleet
          </NavLink>
          <NavLink to="/upgrades">Upgrades</NavLink>
          <NavLink to="/campaigns">Campaigns</NavLink>
          <NavLink to="/schedules">Schedules</NavLink>
          <NavLink to="/calendar">Calendar</NavLink>
        </nav>
        <div className="who">
          {me.data && <span className="name">{me.data.name}</span>}
          {me.data && me.data.role !== me.data.name && <span className="tag">{me.data.role}</span>}
          <button className="quiet" onClick={logOut}>
            Sign out
          </button>
        </div>
      </header>
      <main id="main" ref={main} tabIndex={-1}>
        {notice && (
          <Notice tone="bad" title={inViewerZone(notice)} action={<button onClick={() => announce()}>Dismiss</button>}>
            {me.data && `You are signed in as ${me.data.name}.`}
          </Notice>
        )}
        <Loaded live={me.data ? { ...me, error: undefined } : me}>
          {(caller) => (
            <MeContext value={caller}>
              <Screens />
            </MeContext>
          )}
        </Loaded>
      </main>
    </>
  );
}

export function App(): ReactNode {
  const { login, notice } = useLogin();
  return login ? <Shell key={login.id} notice={notice} /> : <SignIn notice={notice} />;
}
