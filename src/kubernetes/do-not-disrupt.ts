import type { Pod } from './objects.js';
import { isTerminating, mustLeave } from './pods.js';

const ANNOTATIONS = ['drover.io/do-not-disrupt', 'karpenter.sh/do-not-disrupt'];

/** The pod asks to run to its end. One that belongs to its node never ends, so it cannot ask that. */
export const mustNotBeDisrupted = (pod: Pod): boolean =>
  ANNOTATIONS.some((key) => pod.metadata.annotations?.[key] === 'true') && mustLeave(pod) && !isTerminating(pod);
