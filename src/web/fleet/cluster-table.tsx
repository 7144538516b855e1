import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import type { Attention, Cluster } from '../../contract/cluster.js';
import { shortAge } from '../../contract/duration.js';
import { shortId } from '../../contract/short-id.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { worstFirst } from '../../contract/worst-first.js';
import { itemPath } from '../api/client.js';
import { Icon } from '../ui/icon.js';
import { Card, Empty } from '../ui/layout.js';
import { Status } from '../ui/status.js';
import { Table } from '../ui/table.js';
import { formatDate, formatSpan, When } from '../ui/time.js';
import { plural, providerName } from '../ui/words.js';
import { clusterAddress, shortestAddresses } from './cluster-address.js';

const PAGE = 50;
const GRAVE: Attention['code'][] = ['END_OF_SUPPORT', 'UNDONE'];

export const isBehind = ({ attention, minorsBehind }: Cluster): boolean =>
  Boolean(minorsBehind) || attention.some(({ code }) => code !== 'HELD');

function Versions({ cluster }: { cluster: Cluster }): ReactNode {
  const { version, nodes, pools, nodeCount, oldestNodeSeconds, endOfSupport, attention } = cluster;
  const endsSoon = attention.some(({ code }) => code === 'END_OF_SUPPORT');
  const others = [...new Set((nodes.length > 0 ? nodes : pools).flatMap((one) => one.version ?? []))];
  const differ = others.some((one) => one !== version);
  return (
    <>
      <span className="mono">{version}</span>
      <small>
        {plural(nodeCount, 'node')}
        {differ && (others.length === 1 ? ` on ${others.join()}` : ` on ${others.length} versions`)}
      </small>
      {oldestNodeSeconds !== null && <small>Oldest node {shortAge(oldestNodeSeconds)}</small>}
      {endOfSupport && !endsSoon && <small>Supported until {formatDate(endOfSupport)}</small>}
    </>
  );
}

function Behind({ cluster: { attention, minorsBehind, undone, reading } }: { cluster: Cluster }): ReactNode {
  return (
    <>
      {Boolean(minorsBehind) && (
        <p className="remark warn">
          <Icon name="info" />
          {plural(minorsBehind ?? 0, 'minor')} behind the newest.
        </p>
      )}
      {attention.map(({ code, message }) => (
        <p key={code} className={GRAVE.includes(code) ? 'remark bad' : 'remark warn'}>
          <Icon name={code === 'HELD' ? 'lock' : GRAVE.includes(code) ? 'alert' : 'info'} />
          <span>
            {code === 'HELD' ? <span title={message}>Drover has holds on it.</span> : message}{' '}
            {code === 'UNDONE' &&
              [...new Set(undone.map(({ upgrade }) => upgrade))].map((id) => (
                <Link key={id} className="small" to={itemPath('upgrades', id)}>
                  Open upgrade {shortId(id)}
                </Link>
              ))}
          </span>
        </p>
      ))}
      {attention.length === 0 && !minorsBehind && (
        <span className="muted">{reading.detailed ? 'Nothing' : 'Not read yet'}</span>
      )}
      {reading.problem && (
        <small>
          As read {formatSpan(reading.ageSeconds * 1000)} ago. {reading.problem}
        </small>
      )}
    </>
  );
}

function NextWindow({ cluster: { nextWindow } }: { cluster: Cluster }): ReactNode {
  if (!nextWindow) return <span className="muted">Any time</span>;
  const { start, end } = nextWindow;
  if (!start) return 'None in sight';
  return (
    <>
      {Date.parse(start) <= Date.now() ? 'Open now' : <When at={start} />}
      {end && (
        <small>
          until <When at={end} />
        </small>
      )}
    </>
  );
}

function Rolling({ upgrade: { id, status, summary, progress } }: { upgrade: Upgrade }): ReactNode {
  return (
    <Link className="rolling" to={itemPath('upgrades', id)}>
      <Status status={status} />
      <small>
        {summary} · {progress.done} of {progress.total}
      </small>
    </Link>
  );
}

export function ClusterTable({ clusters, upgrades }: { clusters: Cluster[]; upgrades: Upgrade[] }): ReactNode {
  const [search, setSearch] = useState('');
  const [view, setView] = useState('All');
  const [shown, setShown] = useState(PAGE);
  // The list is reversed so that a cluster's halted or running upgrade wins over those that wait.
  const rolling = new Map(upgrades.toReversed().map((upgrade) => [clusterAddress(upgrade.cluster), upgrade]));
  const upgradeOf = (cluster: Cluster): Upgrade | undefined => rolling.get(clusterAddress(cluster));
  const addressOf = shortestAddresses(clusters);
  const views: Record<string, (cluster: Cluster) => unknown> = {
    All: () => true,
    Upgrading: upgradeOf,
    Behind: isBehind,
  };
  const words = search.toLowerCase().split(/\s+/);
  const matching = clusters
    .filter((cluster) => {
      const text = `${cluster.name} ${cluster.provider} ${cluster.connection} ${cluster.version}`.toLowerCase();
      return views[view]?.(cluster) && words.every((word) => text.includes(word));
    })
    .sort((a, b) => Number(!!upgradeOf(b)) - Number(!!upgradeOf(a)) || worstFirst(a, b));
  const filters = (
    <>
      <input
        type="search"
        aria-label="Search clusters"
        placeholder="Name, provider or version"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
      <div className="segments" role="group" aria-label="Show">
        {Object.keys(views).map((name) => (
          <button key={name} aria-pressed={view === name} onClick={() => setView(name)}>
            {name}
          </button>
        ))}
      </div>
    </>
  );
  if (clusters.length === 0)
    return (
      <Card title="Clusters">
        <Empty title="No clusters yet">
          Start Drover with <code>IBMCLOUD_API_KEY</code>, or with <code>RANCHER_URL</code> and{' '}
          <code>RANCHER_TOKEN_KEY</code>. <code>drover doctor</code> checks the connections.
        </Empty>
      </Card>
    );
  return (
    <Card title="Clusters" aside={filters}>
      {matching.length === 0 ? (
        <Empty title="No cluster matches" />
      ) : (
        <Table
          rows={matching.slice(0, shown)}
          keyOf={clusterAddress}
          columns={{
            Cluster: (cluster) => (
              <>
                <Link className="strong" to={`/upgrades?${new URLSearchParams({ cluster: addressOf(cluster) })}`}>
                  {cluster.name}
                </Link>
                <small>
                  {providerName(cluster.provider)} · {cluster.connection} · {cluster.state}
                </small>
              </>
            ),
            Version: (cluster) => <Versions cluster={cluster} />,
            Behind: (cluster) => <Behind cluster={cluster} />,
            'Next window': (cluster) => <NextWindow cluster={cluster} />,
            Upgrade: (cluster) => {
              const upgrade = upgradeOf(cluster);
              if (upgrade) return <Rolling upgrade={upgrade} />;
              return (
                <Link
                  to={`/upgrades/new?${new URLSearchParams({ cluster: addressOf(cluster) })}`}
                  aria-label={`Plan an upgrade of ${cluster.name}`}
                >
                  Plan one
                </Link>
              );
            },
          }}
        />
      )}
      {matching.length > shown && (
        <footer>
          <span className="muted">
            {shown} of {plural(matching.length, 'cluster')}
          </span>
          <button onClick={() => setShown(shown + 2 * PAGE)}>Show more</button>
        </footer>
      )}
    </Card>
  );
}
