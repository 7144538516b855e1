import { mayHaveLanded, type Move, type Step, type StepContext } from '../../port/index.js';
import { masterObstacle } from './master-findings.js';
import { type IbmSnapshot, spellMinor } from '../snapshot/snapshot.js';
import { compareMinors, parseVersion } from '../version.js';
import { awaitedOperators } from '../snapshot/view.js';
import type { IbmWrite } from '../client/writes.js';

export function nextForMaster(
  step: Step,
  { sent, notes }: StepContext<IbmWrite>,
  snapshot: IbmSnapshot,
): Move<IbmWrite> {
  const { master } = snapshot;
  const wanted = parseVersion(step.to);
  const arrived = master.version && wanted && compareMinors(master.version, wanted) >= 0;
  if (arrived && master.state === 'ready') {
    const updating = awaitedOperators(snapshot);
    return updating
      ? { do: 'wait', message: `${updating}.` }
      : { do: 'done', proved: [], result: master.version?.text };
  }

  const request = sent.findLast((one) => !one.retried && mayHaveLanded(one));
  const began = `began after ${request?.at}`;
  if (master.state === 'busy') {
    return {
      do: 'wait',
      message: `IBM is updating the control plane to ${step.to}.`,
      notes: request && { [began]: 'yes' },
    };
  }
  // Right after a request the failure of an earlier one can still show.
  const isNews =
    request?.write.call === 'update-master' && (began in notes || request.write.statusBefore !== master.stamp);
  if (master.state === 'failed' && (isNews || arrived)) {
    const message = `IBM could not update the control plane to ${step.to}: ${master.status}`;
    return {
      do: 'fail',
      problem: {
        code: 'CONTROL_PLANE_FAILED',
        message,
        hint: 'Mend what IBM names, then retry to request the update again.',
      },
    };
  }
  if (!request) {
    const obstacle = masterObstacle(snapshot);
    if (obstacle)
      return { do: 'fail', problem: { code: obstacle.code, message: obstacle.message, hint: obstacle.hint } };
    if (snapshot.operators.updating) return { do: 'wait', message: `${snapshot.operators.updating}.` };
  }
  return {
    do: 'write',
    key: 'update-master',
    summary: `Update the control plane to ${step.to}`,
    write: { call: 'update-master', version: spellMinor(snapshot, step.to), statusBefore: master.stamp },
    effect: 'commits',
    repeatable: true,
  };
}
