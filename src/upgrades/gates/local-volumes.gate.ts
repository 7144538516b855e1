import { KubernetesError } from '../../kubernetes/client.js';
import { describeLocalVolumes } from '../../kubernetes/local-volumes.js';
import { traitsOfSteps } from '../../providers/catalog.js';
import { takesNodes } from '../domain/state.js';
import { fail, type Gate, nodesOfStep, PASS } from './gate.js';

const CODE = 'LOCAL_VOLUMES_LOST';

/** The plan makes the same check, but a volume may have been put on a node since. */
export const localVolumesGate: Gate = {
  name: 'LOCAL_VOLUMES',
  at: ['before-step'],
  askOnce: true,
  async check(inputs) {
    const { cluster, intent } = inputs.state;
    const { step, own } = inputs;
    const takesAny = step && (takesNodes(step) || (step.kind === 'restore' && own.length > 0));
    const erasesDisks = takesAny && traitsOfSteps(cluster, intent.change.type, [step]).erasesDisks;
    const { kubernetes } = await inputs.read.cluster();
    if (!kubernetes || !erasesDisks || intent.accept?.includes(CODE)) return PASS;
    try {
      const nodes = (await nodesOfStep(inputs)).flatMap(({ kube }) => kube ?? []);
      const loss = await describeLocalVolumes(kubernetes, nodes);
      const hint = `Move the data and delete those volumes, then retry. Or supersede this upgrade with an intent that accepts ${CODE}.`;
      return loss ? fail(CODE, loss, hint) : PASS;
    } catch (error) {
      // The plan has warned of a missing right. Any other failed read holds the step back.
      if (error instanceof KubernetesError && (error.status === 403 || error.status === 404)) return PASS;
      throw error;
    }
  },
};
