import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import type { Campaign } from '../../contract/campaign.js';
import { STATUSES } from '../../contract/status.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { get, type Page } from '../api/client.js';
import { useLive } from '../api/use-live.js';
import { Icon } from './icon.js';
import { Card, Empty } from './layout.js';
import { Loaded } from './loaded.js';
import { Status, WorkProgress } from './status.js';
import { Table } from './table.js';
import { inViewerZone, When } from './time.js';
import { sentence } from './words.js';

interface WorkListProps<Work> {
  noun: 'upgrade' | 'campaign';
  /** Names the unit that the progress is counted in. */
  unit: string;
  /** The page's URL may carry these filters of the API, beside `status`. */
  filters: string[];
  /** These filters always apply. */
  only?: Record<string, string>;
  keyOf: (work: Work) => string;
  name: (work: Work) => ReactNode;
  howToStart: ReactNode;
}

/** Lists upgrades or campaigns, a page at a time. */
export function WorkList<Work extends Upgrade | Campaign>(props: WorkListProps<Work>): ReactNode {
  const { noun, unit, filters, only = {}, keyOf, name, howToStart } = props;
  const [params, setParams] = useSearchParams();
  const query = [...params].filter(([key, value]) => value && ['status', 'cursor', ...filters].includes(key));
  const path = `/${noun}s?${new URLSearchParams([...query, ...Object.entries(only), ['limit', '50']])}`;
  const live = useLive(path, () => get<Page<Work>>(path), 3000);
  const set = (key: string, value: string): void =>
    setParams(
      [...query.filter(([other]) => other !== key && other !== 'cursor'), [key, value] as [string, string]].filter(
        ([, one]) => one,
      ),
    );
  const controls = (
    <>
      {query
        .filter(([key]) => filters.includes(key))
        .map(([key, value]) => (
          <button key={key} onClick={() => set(key, '')} aria-label={`Stop filtering by ${key} ${value}`}>
            {sentence(key)}: {value} <Icon name="cross" />
          </button>
        ))}
      <select
        aria-label="Status"
        value={params.get('status') ?? ''}
        onChange={({ target }) => set('status', target.value)}
      >
        <option value="">Any status</option>
        {STATUSES.map((status) => (
          <option key={status} value={status}>
            {sentence(status)}
          </option>
        ))}
      </select>
    </>
  );
  const columns: Record<string, (work: Work) => ReactNode> = {
    [sentence(noun)]: name,
    Status: ({ status }) => <Status status={status} />,
    Progress: (work) => <WorkProgress work={work} unit={unit} />,
    Now: ({ problem, waitingOn, endedAt }) =>
      endedAt ? (
        <span className="muted">
          Ended <When at={endedAt} />
        </span>
      ) : (
        <p className="remark">{inViewerZone((problem ?? waitingOn)?.message ?? '')}</p>
      ),
    Submitted: ({ submittedAt, submittedBy }) => (
      <>
        <When at={submittedAt} />
        <small>by {submittedBy.name}</small>
      </>
    ),
  };
  return (
    <Card title={query.length > 0 ? `Matching ${noun}s` : `${props.only ? 'Its' : 'All'} ${noun}s`} aside={controls}>
      <Loaded live={live}>
        {({ items, next }) => (
          <>
            {items.length > 0 ? (
              <Table rows={items} keyOf={keyOf} columns={columns} />
            ) : (
              <Empty title={query.length > 0 ? `No ${noun} matches` : `No ${noun}s yet`}>{howToStart}</Empty>
            )}
            {(next || params.has('cursor')) && (
              <footer>
                {params.has('cursor') && <button onClick={() => set('cursor', '')}>Newest</button>}
                {next && <button onClick={() => set('cursor', next)}>Older</button>}
              </footer>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}
