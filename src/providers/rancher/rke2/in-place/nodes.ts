import { listSome } from '../../../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../../../contract/problem.js';
import { cordonOwner, isCordoned } from '../../../../kubernetes/drain.js';
import { isReady } from '../../../../kubernetes/objects.js';
import { parseJson } from '../../../../platform/json.js';
import { fail } from '../../../kit/moves.js';
import {
  type Goal,
  type History,
  mayHaveLanded,
  type Move,
  type Request,
  type Sent,
  type Step,
} from '../../../port/index.js';
import { gitOpsFindings } from '../gitops.js';
import { isServer, type Machine, type Rke2Snapshot } from '../snapshot.js';
import { healthOf, zoneOf } from '../view.js';
import { annotationOf, conditionOf } from '../../client/wire.js';
import { type ApiWrite, jsonPatch, mergePatch, type PatchOperation } from '../../client/writes.js';

export type InPlaceMove<Notes = never> = Move<ApiWrite, Notes>;

export const write = (
  key: string,
  summary: string,
  request: ApiWrite,
  effect: Request['effect'] = 'harmless',
): InPlaceMove => ({
  do: 'write',
  key,
  summary,
  write: request,
  effect,
  repeatable: true,
});

export const wait = (message: string): InPlaceMove => ({ do: 'wait', message, soon: true });

export const hasCommitted = (sent: Sent): boolean => sent.effect !== 'harmless' && mayHaveLanded(sent);

/** Ends the step of a node that has left the cluster. */
export const nodeGone = ({ name }: Step, wasTouched: boolean): InPlaceMove =>
  wasTouched
    ? { do: 'done', proved: [], result: 'removed' }
    : { do: 'obsolete', reason: `${name} has left the cluster.` };

export const namesOf = (machines: Machine[]): string => listSome(machines.map(({ name }) => name));

/** The generation changes with every edit of the spec, so testing it guards each list index and copies no value into an event. */
export const patchSpec = ({ cluster, clusterPath }: Rke2Snapshot, operations: PatchOperation[]): ApiWrite =>
  jsonPatch(clusterPath, [
    { op: 'test', path: '/metadata/generation', value: cluster.metadata.generation },
    ...operations,
  ]);

export const patchNode = ({ id }: Rke2Snapshot, { name }: Machine, body: object): ApiWrite => ({
  ...mergePatch(`/api/v1/nodes/${encodeURIComponent(name)}`, body),
  downstream: id,
});

export const terraformResource = ({ name }: Rke2Snapshot): string => `rancher2_cluster_v2.${name}`;

/** The Machines that have joined and are staying. The others need no restart to get a change. */
export const joined = ({ machines }: Rke2Snapshot): Machine[] =>
  machines.filter(({ deleting, object }) => !deleting && object.status?.nodeRef);

/** The values of one option at the service's last start, or undefined while its Node does not report them. */
export function startedWith({ distribution }: Rke2Snapshot, { node }: Machine, option: string): string[] | undefined {
  const args = node && parseJson(annotationOf(node, `${distribution}.io/node-args`) ?? '');
  return Array.isArray(args)
    ? args.flatMap((arg, index) => (args[index - 1] === `--${option}` ? [String(arg)] : []))
    : undefined;
}

/** Why this node is not back in service, if it is not. */
export function unready(snapshot: Rke2Snapshot, machine: Machine): string | undefined {
  if (snapshot.kubernetesProblem) return "the cluster's Kubernetes API is out of reach";
  const { health, detail } = healthOf(machine, snapshot);
  return health === 'ready' ? undefined : detail;
}

export function planFailure({ name, object }: Machine): InPlaceMove | undefined {
  const applied = conditionOf(object.status?.conditions, 'PlanApplied');
  if (applied?.status !== 'False') return undefined;
  return fail(
    'NODE_FAILED',
    `Rancher could not apply the change on ${name}: ${applied.message ?? 'it gives no reason'}.`,
    'Read the logs of rancher-system-agent on the node. Fix the cause and retry, or revert where the change has a way back.',
  );
}

/** Rancher has delivered the Machine's plan and seen its probes pass. A Machine without the condition proves nothing. */
export const isReconciled = ({ object }: Machine): boolean =>
  conditionOf(object.status?.conditions, 'Reconciled')?.status === 'True';

export const isCordonedByHand = ({ node }: Machine): boolean => !!node && isCordoned(node) && !cordonOwner(node);

/** After a restart Rancher lifts any cordon, whoever placed it. */
export function cordonAgain(snapshot: Rke2Snapshot, machine: Machine): InPlaceMove | undefined {
  const { node, name } = machine;
  if (!node || isCordoned(node) || !isReady(node)) return undefined;
  const request = patchNode(snapshot, machine, { spec: { unschedulable: true } });
  return write('cordon-again', `put back the cordon that Rancher lifted from ${name}`, request);
}

export const nodeStep = <Data = undefined>(
  machine: Machine,
  fields: Pick<Step, 'action' | 'from' | 'to'> & Partial<Step<Data>>,
): Step<Data> => ({
  key: `node ${machine.id}`,
  kind: 'node',
  stage: 'nodes',
  name: machine.name,
  node: machine.id,
  pool: machine.pool,
  zone: zoneOf(machine),
  ...fields,
});

export const isSingleNode = (snapshot: Rke2Snapshot): boolean => joined(snapshot).length === 1;

/** The pods of a cluster's only node have nowhere to go, and they outlive a restart. */
export const defaultDrain = (snapshot: Rke2Snapshot): 'none' | undefined =>
  isSingleNode(snapshot) ? 'none' : undefined;

/** Gives the findings that every change in place shares about the nodes that it restarts. */
export function restartFindings(
  { rollout, accept }: Goal,
  snapshot: Rke2Snapshot,
  { holds }: History,
  restarted: Machine[],
): Finding[] {
  const { name, cluster, kubernetesProblem } = snapshot;
  if (kubernetesProblem && holds.length === 0 && accept.includes('CANNOT_DRAIN')) {
    const message = `Only the cluster's Nodes can show that this change worked, and the Kubernetes API of ${name} is out of reach: ${kubernetesProblem}.`;
    return [blocker('CANNOT_PROVE', message, "Restore the cluster agent's connection to Rancher.")];
  }
  if (restarted.length === 0) return [];
  const owners = gitOpsFindings('Cluster', cluster.metadata);
  const strategy = cluster.spec.rkeConfig?.upgradeStrategy;
  const rancherDrains = restarted.some(
    (machine) => (isServer(machine) ? strategy?.controlPlaneDrainOptions : strategy?.workerDrainOptions)?.enabled,
  );
  if (isSingleNode(snapshot)) {
    const message = `${name} has one node, so rollout.drain defaults to none. Its pods keep running, but its Kubernetes API is away during the restart.`;
    return [...owners, warning('SINGLE_NODE_CLUSTER', message, 'Set rollout.drain to evict to stop the pods first.')];
  }
  if (rollout.drain !== 'none' || !rancherDrains) return owners;
  const message = `rollout.drain is none, but the upgrade strategy of ${name} has Rancher drain each node itself.`;
  return [...owners, warning('RANCHER_DRAINS', message, 'To keep the pods in place, turn the drain off in Rancher.')];
}
