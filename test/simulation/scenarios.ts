import { PATCH, version } from '../support/world.js';

/**
 * What a seed can pick. `build` makes the cluster and returns its intents, whether the nodes really match one, what
 * others may do to it meanwhile, and `mend`: whether a halt is true, after doing what a person would do about it.
 */
export const scenarios = [
  {
    name: 'iks-vpc',
    build({ sim }, dice) {
      const pools = ['default', 'edge'].slice(0, dice.upTo(2)).map((name) => ({ name, zones: ['z1', 'z2'] }));
      const iks = sim.ibm.add({ name: 'subject', master: '1.33.12_1561', workers: '1.33.11_1558', pools });
      Object.assign(iks, { overlap: dice.chance(0.3), lagMs: dice.pick([0, 15_000, 50_000]), masterUpdateMs: 300_000 });
      if (dice.chance(0.1)) iks.workerFates.push(dice.pick(['provision_failed', 'deploy_failed']));
      if (dice.chance(0.1)) iks.masterFates.push(dice.pick(['update_failed', 'update_cancelled', 'rolled_back']));
      const old = (worker) => worker.actual === '1.33.11_1558';
      return {
        kube: iks.kube,
        intents: [{ change: PATCH }, { change: version('1.34') }, { change: version('1.35') }],
        matches: ({ change }) =>
          iks.liveWorkers.every((worker) =>
            change.version ? worker.actual.startsWith(change.version) : worker.actual && !old(worker),
          ),
        mend(code) {
          const failed = iks.workers.filter(({ state }) => state.endsWith('_failed'));
          if (code === 'NODE_OUT') failed.forEach((worker) => iks.heal(worker));
          if (code === 'NODE_OUT' || code === 'NODE_FAILED') return failed.length > 0;
          const hasFailed = iks.master.status.startsWith('Version update');
          if (code === 'CONTROL_PLANE_BUSY') iks.updateMaster(iks.master.version);
          return code.startsWith('CONTROL_PLANE') && hasFailed;
        },
        outsiders: [
          () => iks.addWorker(iks.pools[0], 'z1'),
          () => (sim.ibm.releases.get('1.33').worker = '1.33.13_1570'),
          () => sim.ibm.iam.expireTokens(),
        ],
      };
    },
  },
];
