import { brokenPromises, crashAtEveryPoint, version } from '../../support/world.js';
import { ACCEPT, configWrites, holds, hostedWorld, rolls, template } from '../../support/hosted.js';

const idle = { name: 'idle', size: 0 };

test.each([
  [
    "a user's template",
    { provider: 'eks', groups: [{ name: 'web', kind: 'user-template', size: 1 }, idle] },
    template(2),
    'web to 2',
  ],
  [
    "a control plane and Rancher's template",
    { provider: 'eks', groups: [{ name: 'web', size: 1 }, idle] },
    version('1.34'),
    'web to 1.34',
  ],
])(
  'a crash at any point of the upgrade of %s rolls the group once, loses none and puts null back',
  async (_name, spec, change, roll) => {
    const points = await crashAtEveryPoint(
      () => Object.assign(hostedWorld({ ...spec, imported: true }), { lagMs: 55_000 }),
      async (world) => {
        const upgrade = await world.roll(world.intent(change, { pools: ['web'], accept: ACCEPT }));
        expect({ status: upgrade.status, problem: upgrade.problem, rolls: rolls(world) }).toEqual({
          status: 'succeeded',
          problem: null,
          rolls: [roll],
        });
        expect({ list: world.cluster.list, configuredVersion: world.cluster.config.kubernetesVersion ?? null }).toEqual(
          { list: null, configuredVersion: null },
        );
        expect(configWrites(world).filter(({ nodeGroups }) => nodeGroups && nodeGroups.length !== 2)).toEqual([]);
        expect({ brokenPromises: brokenPromises(world.record), holds: await holds(world) }).toEqual({
          brokenPromises: [],
          holds: [],
        });
      },
    );
    expect(points).toBeGreaterThan(20);
  },
);
