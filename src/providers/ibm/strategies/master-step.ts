import { fail } from '../../kit/moves.js';
import { mayHaveLanded } from '../../port/index.js';
import { spellMinor } from '../snapshot/snapshot.js';
import { awaitedOperators } from '../snapshot/view.js';
import { compareMinors, parseVersion } from '../version.js';
import { masterObstacle } from './master-findings.js';
import type { IbmMove, IbmStep, IbmStepInputs } from './stored.js';

export function nextForMaster(step: IbmStep, { snapshot, sent, notes }: IbmStepInputs): IbmMove {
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
  if (master.state === 'busy') {
    return {
      do: 'wait',
      message: `IBM is updating the control plane to ${step.to}.`,
      notes: request && { beganAfter: [request.at] },
    };
  }
  // Right after a request the failure of an earlier one can still show.
  const isNewFailure =
    request?.write.call === 'update-master' &&
    (notes.beganAfter?.includes(request.at) || request.write.statusBefore !== master.stamp);
  if (master.state === 'failed' && (isNewFailure || arrived)) {
    const message = `IBM could not update the control plane to ${step.to}: ${master.status}`;
    return fail('CONTROL_PLANE_FAILED', message, 'Fix what IBM names, then retry to request the update again.');
  }
  if (!request) {
    const obstacle = masterObstacle(snapshot);
    if (obstacle) return fail(obstacle.code, obstacle.message, obstacle.hint);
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
