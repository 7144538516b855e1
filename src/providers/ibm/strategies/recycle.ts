import type { ChangeOf } from '../../../contract/changes.js';
import { listSome } from '../../../contract/nearest.js';
import { type Finding, warning } from '../../../contract/problem.js';
import { minorOf } from '../../../contract/versions.js';
import { dueForRecycling, recyclePinSchema } from '../../kit/recycle.js';
import { newerPatch } from '../snapshot/snapshot.js';
import { toView } from '../snapshot/view.js';
import type { Version } from '../version.js';
import type { IbmPlan, IbmPlanInputs, WorkerStep } from './stored.js';
import { stayingWorkers, workerStep } from './worker-steps.js';

function newerPatches(steps: WorkerStep[]): Finding[] {
  const patched = steps.filter(({ from, to }) => from !== to);
  if (patched.length === 0) return [];
  const names = patched.map(({ name }) => name);
  const patches = [...new Set(patched.map(({ to }) => to))];
  return [
    warning(
      'PATCH_COMES_ALONG',
      `IBM Cloud builds every worker with the newest patch of its minor, so ${listSome(names, 3)} will get ${listSome(patches)} too.`,
      'That cannot be avoided, so try that patch on a test cluster first.',
    ),
  ];
}

/** A VPC worker is replaced and a classic one reloaded. Either way it keeps its minor. */
export function planRecycle(_master: Version, inputs: IbmPlanInputs<ChangeOf<'recycle'>>): IbmPlan {
  const { snapshot } = inputs;
  const goal = { ...inputs.goal, pinned: recyclePinSchema.parse(inputs.goal.pinned) };
  const { due, findings, pinned } = dueForRecycling(goal, inputs, () => toView(snapshot));
  const steps = stayingWorkers(snapshot)
    .filter(({ worker }) => due.has(worker.id))
    .map(({ worker, version }) =>
      workerStep(snapshot, worker, version.text, (newerPatch(snapshot, worker) ?? version).text, {
        minor: minorOf(version.text),
        ...(snapshot.inPlace && { reload: true }),
      }),
    );
  return { steps, findings: [...findings, ...newerPatches(steps)], pinned };
}
