import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import type { Drift } from '../../contract/drift.js';
import { clusterAddress } from '../fleet/cluster-address.js';
import { Card, Empty } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Notice } from '../ui/notice.js';
import { Status } from '../ui/status.js';
import { Table } from '../ui/table.js';
import { formatSpan, inViewerZone } from '../ui/time.js';
import { plural, providerName, sentence } from '../ui/words.js';
import { countDrift, useDrift } from './read-schedule.js';

const PAGE = 25;
const WORST_FIRST = [false, null, true];

const COLUMNS: Record<string, (drift: Drift) => ReactNode> = {
  Cluster: ({ cluster, wave }) => (
    <>
      <Link className="strong" to={`/upgrades?${new URLSearchParams({ cluster: clusterAddress(cluster) })}`}>
        {cluster.name}
      </Link>
      <small>
        {providerName(cluster.provider)} · wave {wave}
      </small>
    </>
  ),
  Status: ({ matches }) => <Status status={matches === null ? 'not known' : matches ? 'matches' : 'differs'} />,
  Differences: ({ differences, findings }) => (
    <>
      {differences.map(({ what, from, to, nodes }, index) => (
        <p key={index}>
          {sentence(what)}: {from} → {to} {nodes > 0 && <span className="muted">({plural(nodes, 'node')})</span>}
        </p>
      ))}
      {findings.map(({ message }, index) => (
        <small key={index}>{inViewerZone(message)}</small>
      ))}
      {differences.length + findings.length === 0 && <span className="muted">None</span>}
    </>
  ),
  Read: ({ seenAt }) => (seenAt ? `${formatSpan(Date.now() - Date.parse(seenAt))} ago` : 'Not yet'),
};

/** Shows each cluster against the schedule, those that differ first. */
export function DriftCard({ name }: { name: string }): ReactNode {
  const live = useDrift(name);
  const [shown, setShown] = useState(PAGE);
  return (
    <>
      {live.data?.problems.map(({ connection, code, message }) => (
        <Notice key={connection} tone="warn" title={message} code={code}>
          The clusters of {connection} are as last read, or missing.
        </Notice>
      ))}
      <Card title="Drift" aside={live.data && <span className="muted">{countDrift(live.data)}</span>}>
        <Loaded live={live}>
          {({ items }) => {
            if (items.length === 0) return <Empty title="Its waves match no cluster" />;
            const rows = items.toSorted((a, b) => WORST_FIRST.indexOf(a.matches) - WORST_FIRST.indexOf(b.matches));
            return (
              <>
                <Table rows={rows.slice(0, shown)} keyOf={({ cluster }) => clusterAddress(cluster)} columns={COLUMNS} />
                {rows.length > shown && (
                  <footer>
                    <span className="muted">
                      {shown} of {plural(rows.length, 'cluster')}
                    </span>
                    <button onClick={() => setShown(shown + 4 * PAGE)}>Show more</button>
                  </footer>
                )}
              </>
            );
          }}
        </Loaded>
      </Card>
    </>
  );
}
