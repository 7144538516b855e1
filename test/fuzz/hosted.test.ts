import fc from 'fast-check';
import { lostAnswer } from '../../src/simulator/simulator.js';
import { brokenPromises, version } from '../support/world.js';
import { ACCEPT, ami, configWrites, holds, hostedWorld, SECOND_AMI, template } from '../support/hosted.js';

const KINDS = ['stock-ami', 'custom-ami', 'user-template', 'no-template'];
const CHANGES = { 'stock-ami': version('1.34'), 'custom-ami': ami(SECOND_AMI), 'user-template': template(2) };

const outsideEdit = fc.record({
  // No edit comes in the last two minutes of an update, because that race cannot be closed (see docs/reference/hosted.md).
  when: fc.oneof(fc.constant('before'), fc.record({ update: fc.nat(2), seconds: fc.integer({ min: 1, max: 170 }) })),
  act: fc.constantFrom('create', 'create-empty', 'delete', 'grow', 'shrink', 'relabel', 'retag'),
  pick: fc.nat(3),
});

const cases = fc.record({
  provider: fc.constantFrom('eks', 'eks', 'aks', 'gke'),
  imported: fc.boolean(),
  kind: fc.constantFrom(...Object.keys(CHANGES)),
  chosen: fc.array(fc.record({ size: fc.integer({ min: 1, max: 2 }), autoscaled: fc.boolean() }), {
    minLength: 1,
    maxLength: 2,
  }),
  others: fc.array(fc.record({ size: fc.nat(2), autoscaled: fc.boolean(), kind: fc.constantFrom(...KINDS) }), {
    maxLength: 3,
  }),
  edits: fc.array(outsideEdit, { maxLength: 4 }),
  crashes: fc.uniqueArray(fc.nat(150), { maxLength: 4 }),
  lostAnswers: fc.uniqueArray(fc.nat(20), { maxLength: 5 }),
  abortAfter: fc.option(fc.nat(40), { freq: 2 }),
  seed: fc.nat(),
});

function editOutside({ cloud }, { act, pick }, index) {
  const others = [...cloud.groups.values()].filter(({ name }) => !name.startsWith('chosen'));
  const group = others[pick % others.length];
  if (act.startsWith('create')) cloud.create({ name: `new${index}`, size: act === 'create' ? 1 : 0 });
  else if (act === 'retag') cloud.settings[cloud.provider === 'gke' ? 'labels' : 'tags'] = { [`edit${index}`]: 'yes' };
  else if (!group) return;
  else if (act === 'delete') cloud.delete(group.name);
  else if (act === 'relabel') group.entry[cloud.provider === 'aks' ? 'nodeLabels' : 'labels'] = { edit: String(index) };
  else group.resize(Math.max(0, group.size + (act === 'grow' ? 2 : -1)));
}

test('no cluster shape, intent, crash or outside edit makes Rancher delete, recreate or resize a group, or undo a setting', async () => {
  const endings = new Set();
  const property = fc.asyncProperty(
    cases,
    async ({ provider, imported, kind, chosen, others, edits, crashes, lostAnswers, abortAfter, seed }) => {
      const groups = [
        ...chosen.map((group, index) => ({ ...group, kind, name: `chosen${index}` })),
        ...others.map((group, index) => ({ ...group, name: `other${index}` })),
      ];
      const world = hostedWorld({ provider, imported, groups }, { seed });
      const change = provider === 'eks' ? CHANGES[kind] : version('1.34');
      const pools = chosen.map((_group, index) => `chosen${index}`);
      const id = await world.submit(world.intent(change, { pools, accept: ACCEPT }));

      let updates = 0;
      world.crashAt = (_name, at) => crashes.includes(at);
      world.intercept = (_patch, serve) => {
        const answer = serve();
        if (lostAnswers.includes(world.patches.length)) throw lostAnswer();
        return answer;
      };
      edits.forEach((edit, index) => edit.when === 'before' && editOutside(world, edit, index));
      world.cloud.onStart = () => {
        for (const [index, edit] of edits.entries())
          if (edit.when.update === updates)
            world.sim.timeline.after(edit.when.seconds * 1000, () => editOutside(world, edit, index));
        updates += 1;
      };
      if (abortAfter !== null) {
        await world.runFor(abortAfter * 30_000);
        if ((await world.get(id)).actions.some(({ name }) => name === 'abort')) await world.command(id, 'abort');
      }
      const { status, problem } = await world.settle(id);
      await world.runFor('20m');

      endings.add(status);
      expect(brokenPromises(world.record)).toEqual([]);
      expect(problem).toBeNull();
      if (abortAfter === null) expect(world.record.disruptions).toHaveLength(chosen.length);
      expect(
        configWrites(world).filter(({ nodeGroups, nodePools }) => (nodeGroups ?? nodePools)?.length === 0),
      ).toEqual([]);
      expect({
        listUnset: world.cluster.list === null,
        versionUnset: world.cluster.config.kubernetesVersion == null,
      }).toEqual({ listUnset: imported, versionUnset: imported });
      expect(await holds(world)).toEqual([]);
    },
  );

  await fc.assert(property, {
    seed: Number(process.env.PROPERTY_SEED ?? 6),
    numRuns: Number(process.env.PROPERTY_RUNS ?? 40),
  });
  expect([...endings].sort()).toEqual(['aborted', 'succeeded']);
});
