import { Longhorn } from '../../../src/simulator/kubernetes/longhorn.js';

/** Only for nodes that Drover drains itself: a provider's own drain may never get past a pod that tolerates the cordon. */
export function addAwkwardPods(kube, dice) {
  if (dice.chance(0.5)) {
    new Longhorn(kube);
    kube.deploy({ name: 'db', replicas: 1, volume: 'longhorn' });
  }
  if (dice.chance(0.5)) kube.deploy({ name: 'clingy', replicas: 1, toleratesAll: true });
}
