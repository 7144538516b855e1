import { type ReactNode, useId } from 'react';
import { Link } from 'react-router';
import { useMay } from '../api/me.js';
import { Icon } from './icon.js';

interface HeadingProps {
  title: string;
  badge?: ReactNode;
  about?: ReactNode;
  /** The screen's buttons go here. */
  children?: ReactNode;
}

export function Heading({ title, badge, about, children }: HeadingProps): ReactNode {
  return (
    <div className="heading">
      <title>{`${title} · Drover`}</title>
      <div>
        <div className="row">
          <h1>{title}</h1>
          <span role="status">{badge}</span>
        </div>
        {about && <p className="muted">{about}</p>}
      </div>
      <div className="row buttons">{children}</div>
    </div>
  );
}

export function Card({ title, aside, children }: { title: string; aside?: ReactNode; children: ReactNode }): ReactNode {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {aside && <div className="row aside">{aside}</div>}
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p className="muted">{children}</p>}
    </div>
  );
}

/** The whole screen for an address that leads to nothing that this user can see. */
export function Missing({ noun, to, link }: { noun: string; to: string; link: string }): ReactNode {
  return (
    <>
      <Heading title={`No such ${noun}`} />
      <Empty title="Nothing that you can see is at this address">
        <Link to={to}>{link}</Link>
      </Empty>
    </>
  );
}

/** Facts with no value are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(facts)
        .filter(([, value]) => Boolean(value))
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function NewUpgradeLink(): ReactNode {
  const mayOperate = useMay('operator');
  return (
    <Link className={mayOperate ? 'button primary' : 'button'} to="/upgrades/new">
      {mayOperate && <Icon name="plus" />}
      {mayOperate ? 'New upgrade' : 'Preview a plan'}
    </Link>
  );
}
