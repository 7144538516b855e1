import { shortfallOf } from '../../kit/contradictions.js';
import type { Downstream } from '../client/api.js';
import { conditionOf, DEPLOYMENT_LABEL, type WireMachine } from '../client/wire.js';
import { MACHINE_LABEL, type Records } from './snapshot.js';

/** Cluster API turns `NodeHealthy` off for a Machine whose Node has really gone. */
const claimsNode = ({ metadata, status }: WireMachine): boolean =>
  !metadata.deletionTimestamp &&
  !!status?.nodeRef &&
  (conditionOf(status.conditions, 'NodeHealthy')?.status ?? 'True') === 'True';

/** Says how Rancher's objects contradict each other or the cluster's Nodes, if they do. */
export function contradictionIn(
  { deployments, sets, machines }: Records,
  { nodes, problem }: Downstream,
): string | undefined {
  const owned = machines.find(({ metadata }) => !metadata.deletionTimestamp && metadata.labels?.[DEPLOYMENT_LABEL]);
  if (owned && (deployments.length === 0 || sets.length === 0))
    return `it lists no ${sets.length === 0 ? 'MachineSet' : 'MachineDeployment'}, but one owns Machine ${owned.metadata.name}`;
  const joined = machines.filter(claimsNode).length;
  if (!problem && nodes.length * 2 < joined) return `it lists ${nodes.length} Nodes, but ${joined} Machines have one`;
  const uids = new Set(machines.map(({ metadata }) => metadata.uid));
  const strays = nodes.filter(({ metadata }) => {
    const uid = metadata.labels?.[MACHINE_LABEL];
    return uid !== undefined && !uids.has(uid);
  });
  const counted = sets.reduce((sum, { status }) => sum + (status?.replicas ?? 0), 0);
  return shortfallOf({ noun: 'Machines', listed: machines.length, counted, strays: problem ? undefined : strays });
}
