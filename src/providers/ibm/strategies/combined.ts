import type { ChangeOf, Part } from '../../../contract/changes.js';
import { describeChange } from '../../../contract/describe-change.js';
import { partOf } from '../../../contract/parts.js';
import { blocker, type Finding } from '../../../contract/problem.js';
import { minorOf } from '../../../contract/versions.js';
import { disruptedTwice, mergePlans } from '../../kit/combined.js';
import { type IbmSnapshot, newerPatch } from '../snapshot/snapshot.js';
import { parseVersion, type Version } from '../version.js';
import { planImage } from './image.js';
import { planVersion } from './kubernetes-version.js';
import { planPatch } from './patch.js';
import { planRecycle } from './recycle.js';
import { type IbmPlan, type IbmPlanInputs, type IbmStep, isWorkerStep, type WorkerStep } from './stored.js';
import { workerStep } from './worker-steps.js';

type Inputs = IbmPlanInputs<ChangeOf<'combined'>>;

const NOTHING: IbmPlan = { steps: [], findings: [] };

const isMaster = ({ kind }: IbmStep): boolean => kind === 'control-plane';

const nodesIn = (plans: IbmPlan[]): string[] => plans.flatMap(({ steps }) => steps.flatMap(({ node }) => node ?? []));

const isUnsupported = (part: Part): boolean =>
  part.type === 'image' ? part.image === undefined : part.type === 'kubelet-args' || part.type === 'node-metadata';

const unsupportedParts = ({ goal, snapshot }: Inputs): Finding[] =>
  goal.change.changes.filter(isUnsupported).map((part) => {
    const message = `IBM Cloud offers no way to change the ${describeChange(part)} of cluster ${snapshot.cluster.name}.`;
    return blocker('UNSUPPORTED_CHANGE', message, 'Leave that part out.');
  });

/** The cluster as the version's steps will leave it, which is what the other parts are judged on. */
function after(steps: IbmStep[], master: Version, snapshot: IbmSnapshot): { master: Version; snapshot: IbmSnapshot } {
  const reached = new Map(steps.map(({ node, release, to }) => [node, parseVersion(release ?? to)]));
  const workers = snapshot.workers.map((worker) => {
    const version = reached.get(worker.id);
    return version ? { ...worker, actual: version, desired: version } : worker;
  });
  return { master: parseVersion(steps.findLast(isMaster)?.to) ?? master, snapshot: { ...snapshot, workers } };
}

/** One replace or update brings the master's minor, its newest patch and the pool's operating system all at once. */
function mergeByWorker(
  steps: WorkerStep[],
  pools: IbmStep[],
  master: Version,
  { goal, snapshot }: Inputs,
): WorkerStep[] {
  const merged = new Map<string, WorkerStep>();
  const workers = new Map(snapshot.workers.map((worker) => [worker.id, worker]));
  const atLeast = partOf(goal.change, 'patch')?.atLeast;
  for (const step of steps) {
    const [first, worker] = [merged.get(step.key), workers.get(step.name)];
    if (!worker) continue;
    const { operatingSystem } = step.data;
    const release = step.release ?? (newerPatch(snapshot, worker) ?? worker.actual)?.text;
    if (!first) merged.set(step.key, { ...step, release, data: { ...step.data, ...(atLeast && { atLeast }) } });
    else if (operatingSystem) {
      const [from, to] = [`${worker.operatingSystem}, ${first.from}`, `${operatingSystem}, ${first.to}`];
      const { minor, newerThan } = first.data;
      const both = workerStep(snapshot, worker, from, to, { minor, newerThan, atLeast, operatingSystem });
      merged.set(step.key, { ...both, release: first.release });
    }
  }
  // A worker that is ahead of its pool keeps its operating system, since the pool is set before it goes.
  const systems = new Map(pools.map(({ pool, to }) => [pool, to]));
  return [...merged.values()].map((step) => {
    const getsPools = !step.data.reload && step.data.minor === minorOf(master.text);
    const operatingSystem = getsPools ? systems.get(step.pool) : undefined;
    return operatingSystem ? { ...step, data: { ...step.data, operatingSystem } } : step;
  });
}

/** A worker that another part takes is built anew by that, so it counts as done. */
function planRecycleBeside(others: IbmPlan[], master: Version, inputs: Inputs): IbmPlan {
  const { goal, proved } = inputs;
  const change = partOf(goal.change, 'recycle');
  if (!change) return NOTHING;
  return planRecycle(master, { ...inputs, goal: { ...goal, change }, proved: [...proved, ...nodesIn(others)] });
}

/** The master, then the pools' operating system, then each worker once. */
export function planCombined(master: Version, inputs: Inputs): IbmPlan {
  const { goal } = inputs;
  const only = <Of extends Part>(change: Of, snapshot: IbmSnapshot): IbmPlanInputs<Of> => ({
    ...inputs,
    snapshot,
    goal: { ...goal, change },
  });
  const version = partOf(goal.change, 'kubernetes-version');
  const ofVersion = version ? planVersion(master, only(version, inputs.snapshot)) : NOTHING;
  // Workers that stay on their minor go first, since IBM gives them a new operating system only on the master's minor.
  const isMasterLast = version?.scope === 'control-plane';
  const end = after(isMasterLast ? [] : ofVersion.steps, master, inputs.snapshot);
  const [patch, image] = [partOf(goal.change, 'patch'), partOf(goal.change, 'image')];
  // A worker that gets the version gets its newest patch with it.
  const proved = [...inputs.proved, ...nodesIn([ofVersion])];
  const ofPatch = patch ? planPatch(end.master, { ...only(patch, end.snapshot), proved }) : NOTHING;
  const ofImage = (image && planImage(end.master, only(image, end.snapshot))) ?? NOTHING;

  const others = [ofVersion, ofPatch, ofImage];
  const plans = [...others, planRecycleBeside(others, master, inputs)];
  const masters = ofVersion.steps.slice(0, ofVersion.steps.findLastIndex(isMaster) + 1);
  const rest = plans.flatMap(({ steps }) => steps).slice(masters.length);
  const pools = rest.filter((step) => !isWorkerStep(step));
  const workers = [...pools, ...mergeByWorker(rest.filter(isWorkerStep), pools, end.master, inputs)];
  const steps = isMasterLast ? [...workers, ...masters] : [...masters, ...workers];
  const merged = mergePlans(plans, goal);
  const twice = disruptedTwice(
    steps,
    'IBM lets a worker lag only so far behind its master, so it also has to be updated at a minor in between.',
    'To disrupt each worker once, ask for a nearer minor.',
  );
  return { ...merged, steps, findings: [...unsupportedParts(inputs), ...merged.findings, ...twice] };
}
