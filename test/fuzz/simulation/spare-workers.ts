import assert from 'node:assert/strict';
import { IKS, image } from '../../support/ibm.js';
import { PATCH, version } from '../../support/world.js';
import { addAwkwardPods } from './workloads.js';

const SYSTEM = 'UBUNTU_22_64';

/** An IKS cluster whose intents ask for spare workers. */
export function spareWorkers({ sim }, dice, { name }) {
  const size = dice.upTo(2);
  const zones = ['z1', 'z2'].slice(0, size === 1 ? 2 : dice.upTo(2));
  const iks = sim.ibm.add({ name, ...IKS, pools: [{ name: 'default', zones, perZone: size }] });
  const [pool] = iks.pools;
  Object.assign(iks, {
    overlap: dice.chance(0.3),
    lagMs: dice.pick([0, 15_000, 50_000]),
    masterUpdateMs: 300_000,
    zonesCountAttached: dice.chance(0.5),
  });
  if (dice.chance(0.25))
    iks.workerFates.push(...dice.pick([[], ['ok'], ['ok', 'ok']]), dice.pick(['provision_failed', 'deploy_failed']));
  addAwkwardPods(iks.kube, dice);
  const rollout = { maxSurge: dice.upTo(2) };
  return {
    kube: iks.kube,
    intents: [PATCH, version('1.34'), image(SYSTEM)].map((change) => ({ change, rollout })),
    // An aborted version upgrade can leave the workers behind their master.
    finalHalts: ['CANNOT_SURGE', 'IMAGE_NEEDS_VERSION'],
    matches: ({ change }) =>
      iks.liveWorkers.every(({ actual, operatingSystem }) =>
        change.image ? operatingSystem === SYSTEM : actual !== IKS.workers && actual.startsWith(change.version ?? ''),
      ),
    mend(code) {
      const failed = iks.liveWorkers.filter(({ state }) => state.endsWith('_failed'));
      if (code === 'NODE_OUT') failed.forEach((worker) => iks.heal(worker));
      return ['SPARE_FAILED', 'NODE_FAILED', 'NODE_OUT'].includes(code) && failed.length > 0;
    },
    outsiders: [() => (iks.releases.get('1.33').worker = '1.33.13_1570'), () => sim.ibm.iam.expireTokens()],
    judge(holds) {
      const short = [...sim.record.leastSchedulable].filter(
        ([zone, least]) => zone.startsWith(`${name}/`) && least < size,
      );
      assert.deepEqual(short, [], 'No zone runs short');
      if (holds.length > 0) return;
      assert.deepEqual(
        { size: pool.perZone, autobalance: pool.autobalance, workers: iks.liveWorkers.length },
        { size, autobalance: true, workers: size * zones.length },
        'No spare is left without a hold',
      );
    },
  };
}
