import type { ReactNode } from 'react';
import type { Cluster } from '../../contract/cluster.js';
import { shortAge } from '../../contract/duration.js';
import type { Upgrade, UpgradeNode } from '../../contract/upgrade.js';
import { get, itemPath } from '../api/client.js';
import { useLive } from '../api/use-live.js';
import { clusterAddress } from '../fleet/cluster-address.js';
import { Card, Empty } from '../ui/layout.js';
import { NodeName } from '../ui/node-name.js';
import { lookOf, Status } from '../ui/status.js';
import { plural } from '../ui/words.js';
import type { StepHistory } from './steps.js';

/** Above this many nodes the tiles leave out the versions. */
const MANY = 24;
const distinct = <Value,>(values: Value[]): Value[] => [...new Set(values)];

type TileProps = Pick<UpgradeNode, 'name' | 'from' | 'to'> & { status: string; replacedBy?: string | null };

function Tile({ name, from, to, status, replacedBy }: TileProps): ReactNode {
  return (
    <li className={`tile node ${lookOf(status)[0]}`} data-status={status}>
      <NodeName name={name} />
      {replacedBy && (
        <small className="successor">
          replaced by <NodeName name={replacedBy} />
        </small>
      )}
      <small>
        {from} → {to}
      </small>
      <Status status={status} />
    </li>
  );
}

function Pool({
  name,
  nodes,
  zones,
}: {
  name: string | null;
  nodes: UpgradeNode[];
  zones: (string | null)[];
}): ReactNode {
  return (
    <div className="pool" role="group" aria-label={`Pool ${name ?? ''}`}>
      <h3>
        {name ?? 'No pool'}
        <small>
          {nodes.filter(({ status }) => status === 'done').length} of {nodes.length} done
        </small>
      </h3>
      <div className="zones">
        {zones.map((zone) => {
          const here = nodes.filter((node) => node.zone === zone).sort((a, b) => a.name.localeCompare(b.name));
          return (
            <div key={zone} className="zone">
              {zone && here.length > 0 && <h4>{zone}</h4>}
              <ul className="tiles">
                {here.map((node, index) => (
                  <Tile key={index} {...node} />
                ))}
              </ul>
            </div>
          );
        })}
      </div>
    </div>
  );
}

/** A group has a step for each minor that it passes. Its `members` are undefined while they are not known. */
function Group({
  name,
  steps,
  members,
}: {
  name: string;
  steps: UpgradeNode[];
  members?: Cluster['nodes'];
}): ReactNode {
  return (
    <div className="pool" role="group" aria-label={`Node group ${name}`}>
      <h3>
        {name}
        <small>{members ? `${plural(members.length, 'node')} now` : 'node group'}</small>
      </h3>
      <div className="stack tight">
        <ul className="tiles">
          {steps.map((step, index) => (
            <Tile key={index} {...step} name={`Node group ${name}`} />
          ))}
        </ul>
        <ul className="tiles members" aria-label="Its nodes now">
          {members?.map(({ id, name: node, version, image, ready, cordoned, ageSeconds }) => (
            <li key={id}>
              <NodeName name={node} />
              <small>
                {[
                  version,
                  image,
                  ageSeconds !== undefined && `${shortAge(ageSeconds)} old`,
                  !ready && 'not Ready',
                  cordoned && 'cordoned',
                ]
                  .filter(Boolean)
                  .join(' · ')}
              </small>
            </li>
          ))}
        </ul>
      </div>
    </div>
  );
}

/** The cloud replaces a group's nodes, so the upgrade does not list them and the cluster is asked. */
function Groups({ upgrade: { cluster, endedAt }, steps }: { upgrade: Upgrade; steps: UpgradeNode[] }): ReactNode {
  const path = itemPath('clusters', clusterAddress(cluster));
  const { nodes = [] } = useLive(path, () => get<Cluster>(path), endedAt ? 300_000 : 10_000).data ?? {};
  return distinct(steps.map(({ name }) => name))
    .sort()
    .map((name) => (
      <Group
        key={name}
        name={name}
        steps={steps.filter((step) => step.name === name)}
        members={nodes.length > 0 ? nodes.filter(({ pool }) => pool === name) : undefined}
      />
    ));
}

export function NodeMap({ upgrade, controlPlane }: { upgrade: Upgrade; controlPlane: StepHistory[] }): ReactNode {
  const nodes = upgrade.nodes.filter(({ kind }) => kind === 'node');
  const groups = upgrade.nodes.filter(({ kind }) => kind === 'group');
  const zones = distinct(nodes.map(({ zone }) => zone)).sort();
  const summary = distinct(upgrade.nodes.map(({ status }) => status))
    .map((status) => `${upgrade.nodes.filter((node) => node.status === status).length} ${status}`)
    .join(' · ');
  return (
    <Card
      title={groups.length > 0 ? 'Node groups' : 'Nodes'}
      aside={summary && <span className="muted">{summary}</span>}
    >
      <div className={nodes.length > MANY ? 'map dense' : 'map'}>
        {controlPlane.length > 0 && (
          <div className="pool">
            <h3>Control plane</h3>
            <ul className="tiles">
              {controlPlane.map(({ key, name, from, to, status }) => (
                <Tile key={key} {...{ name, from, to, status }} />
              ))}
            </ul>
          </div>
        )}
        {distinct(nodes.map(({ pool }) => pool))
          .sort()
          .map((pool) => (
            <Pool key={pool} name={pool} nodes={nodes.filter((node) => node.pool === pool)} zones={zones} />
          ))}
        {groups.length > 0 && <Groups upgrade={upgrade} steps={groups} />}
      </div>
      {upgrade.nodes.length + controlPlane.length === 0 && <Empty title="No node has to change" />}
    </Card>
  );
}
