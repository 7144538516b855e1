import type { ReactNode } from 'react';
import type { UpgradeNode } from '../../contract/upgrade.js';
import { Card, Empty } from '../ui/layout.js';
import { NodeName } from '../ui/node-name.js';
import { lookOf, Status } from '../ui/status.js';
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

export function NodeMap({ nodes, controlPlane }: { nodes: UpgradeNode[]; controlPlane: StepHistory[] }): ReactNode {
  const zones = distinct(nodes.map(({ zone }) => zone)).sort();
  const summary = distinct(nodes.map(({ status }) => status))
    .map((status) => `${nodes.filter((node) => node.status === status).length} ${status}`)
    .join(' · ');
  return (
    <Card title="Nodes" aside={nodes.length > 0 && <span className="muted">{summary}</span>}>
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
      </div>
      {nodes.length + controlPlane.length === 0 && <Empty title="No node has to change" />}
    </Card>
  );
}
