import assert from 'node:assert/strict';
import { Longhorn } from '../../../src/simulator/kubernetes/longhorn.js';

/** Only for nodes that Drover drains itself: a provider's own drain may never get past a pod that tolerates the cordon. */
export function addAwkwardPods(kube, dice) {
  if (dice.chance(0.5)) {
    new Longhorn(kube);
    kube.deploy({ name: 'db', replicas: 1, volume: 'longhorn' });
  }
  if (dice.chance(0.5)) kube.deploy({ name: 'clingy', replicas: 1, toleratesAll: true });
}

/** Adds an app that has no budget. Its pods may be slow, and its new pods may not start until somebody mends them. */
export function addUnbudgetedApp(kube, dice) {
  const hosts = [...kube.nodes.values()].filter((node) => kube.takesPods(node)).map(({ metadata }) => metadata.name);
  kube.deploy({ name: 'api', replicas: 1 + dice.upTo(3), on: dice.chance(0.5) ? [dice.pick(hosts)] : hosts });
  kube.podStartMs = dice.pick([8000, 8000, 70_000]);
  if (dice.chance(0.25)) kube.startFailure = ({ name }) => (name === 'api' ? 'ImagePullBackOff' : undefined);
}

/** Adds a Deployment of one replica, for intents that ask for its second pod. */
export function addSingleton(subject) {
  subject.singleton = { name: 'single', replicas: 1 };
  subject.kube.deploy(subject.singleton);
}

const mendedAt = new WeakMap();

/** Says whether pods that failed to start are a true reason for this halt, and mends them if nobody has since `triedAt`. */
export function mendPods({ now }, kube, code, triedAt = now) {
  if (!['WORKLOADS_UNHEALTHY', 'DRAIN_BLOCKED'].includes(code)) return false;
  if (!kube.pods.some(({ failure }) => failure)) return mendedAt.get(kube) > triedAt;
  kube.mendStarts();
  mendedAt.set(kube, now);
  return true;
}

/** `takenAt` has the times at which an upgrade took the cluster, since each answers for its own evictions alone. */
export function judgeWorkloads({ outages, moves, disruptions, writes }, takenAt, mostOut) {
  assert.deepEqual(
    outages.filter(({ cause }) => cause === 'eviction'),
    [],
    'Workloads stay up: a last Ready pod was evicted',
  );
  // Drains that run side by side do not wait for each other's workloads.
  if (mostOut > 1) return;
  // Rancher cordons the next node as soon as its planner runs, and then waits at Drover's hook with every pod in place.
  const drainStartOf = ({ node, cordonedAt, at }) =>
    cordonedAt === undefined || writes.some((one) => one.call === 'cordon' && one.at === cordonedAt)
      ? cordonedAt
      : (moves.find((move) => move.node === node && move.at >= cordonedAt && move.at <= at)?.at ?? at);
  const cameTooSoon = (disruption) => {
    const drainStart = drainStartOf(disruption);
    return moves.some(
      (move) =>
        move.node !== disruption.node &&
        move.at < drainStart &&
        (move.recoveredAt ?? Infinity) > drainStart &&
        !takenAt.some((at) => at >= move.at && at <= drainStart),
    );
  };
  assert.deepEqual(
    disruptions.filter((one) => !one.cordonedWhileDown && cameTooSoon(one)),
    [],
    'Workloads stay up: a node was taken before the moved workloads were back',
  );
}
