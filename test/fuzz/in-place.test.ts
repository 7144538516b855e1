import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import {
  afterEdits,
  editsBack,
  editsFor,
  fingerprintOf,
} from '../../src/providers/rancher/rke2/in-place/kubelet/edits.js';
import { listsOf } from '../../src/providers/rancher/rke2/in-place/kubelet/lists.js';
import { matchesSelector } from '../../src/simulator/rancher/in-place/selector.js';
import { kubeletArgsOf, settingsOf } from '../../src/simulator/rancher/in-place/settings.js';
import { clusterSpecs, reorderings, reorderPoolsBefore, specOf } from '../support/rke2-arbitrary.js';
import { PATCH } from '../support/world.js';
import { entry, flags, metadata, Shop } from '../support/in-place.js';

const numRuns = Number(process.env.DROVER_TEST_RUNS ?? 6);
const oneOf = fc.constantFrom;
const plain = (value) => JSON.parse(JSON.stringify(value));

/** `expected` edits a copy of the original spec into the spec that the upgrade must leave. */
async function expectOnly(change, more, expected) {
  const property = fc.asyncProperty(clusterSpecs, reorderings, async (spec, moments) => {
    const shop = new Shop(spec);
    shop.lagMs = 60_000;
    const wanted = specOf(shop.cluster);
    expected(wanted, wanted.rkeConfig);
    reorderPoolsBefore(shop, shop.cluster, moments);
    await shop.make(change, more);
    expect({ spec: specOf(shop.cluster), brokenPromises: shop.broken() }).toStrictEqual({
      spec: wanted,
      brokenPromises: [],
    });
  });
  await fc.assert(property, { numRuns, seed: 5 });
}

it('changes nothing in any cluster but its version, and the snapshot counter', () =>
  expectOnly(PATCH, {}, (spec, settings) => {
    spec.kubernetesVersion = 'v1.33.12+rke2r1';
    settings.etcdSnapshotCreate = { generation: 1 };
  }));

it("changes nothing in any cluster but one pool's labels", () =>
  expectOnly(
    metadata({ labels: { set: { rack: '7' } }, taints: { remove: ['none:NoSchedule'] } }),
    { pools: ['work'] },
    (_spec, { machinePools: { work } }) => {
      work.labels = { ...work.labels, rack: '7' };
    },
  ));

it('changes nothing in any cluster but one list of flags', () =>
  expectOnly(flags(['v=2']), { pools: ['work'] }, (_spec, settings) => {
    const machineLabelSelector = { matchLabels: { 'rke.cattle.io/rke-machine-pool-name': 'work' } };
    const config = { 'kubelet-arg': [...(settings.machineGlobalConfig?.['kubelet-arg'] ?? []), 'v=2'] };
    settings.machineSelectorConfig = [...(settings.machineSelectorConfig ?? []), { machineLabelSelector, config }];
  }));

it("gives each machine its wanted flags under any selectors, by the simulator's rule, and can take that back", () => {
  const labels = fc.record({ a: oneOf('1', '2'), b: oneOf('1', '2') }, { requiredKeys: [], noNullPrototype: true });
  const expression = oneOf({ key: 'a', operator: 'Exists' }, { key: 'b', operator: 'NotIn', values: ['1'] });
  const selector = fc.oneof(
    oneOf(undefined, {}),
    labels.map((matchLabels) => ({ matchLabels })),
    expression.map((one) => ({ matchExpressions: [one] })),
  );
  const list = fc.oneof(fc.subarray(['--v=1', 'max-pods=9', 'eviction-hard=a<1,b<2']), oneOf(undefined, 'v=2'));
  const entries = fc.array(fc.record({ machineLabelSelector: selector, config: fc.record({ 'kubelet-arg': list }) }), {
    maxLength: 4,
  });
  const change = oneOf({ set: ['v=2'] }, { remove: ['max-pods'] }, { set: ['v=1'], remove: ['eviction-hard'] });
  const valuesOf = (items) => Object.fromEntries(items.map((item) => /^(?:--)?([^=]+)=(.*)/.exec(item).slice(1)));
  const flagsOn = ({ global, entries }, own) => {
    const spec = plain({ machineGlobalConfig: { 'kubelet-arg': global }, machineSelectorConfig: entries });
    return kubeletArgsOf(settingsOf(spec, { metadata: { labels: own } }));
  };
  const machines = fc.array(labels, { minLength: 1, maxLength: 5 });
  const property = fc.property(
    list,
    entries,
    machines,
    labels,
    change,
    (global, entries, machines, matchLabels, change) => {
      const before = listsOf(plain({ machineGlobalConfig: { 'kubelet-arg': global }, machineSelectorConfig: entries }));
      const edits = plain(editsFor(before, change, { matchLabels }, machines));
      const after = plain(afterEdits(before, edits));
      const made = { edits, before: fingerprintOf(before) };
      const back = afterEdits(after, editsBack(after, made));
      for (const own of machines) {
        const wanted = { ...valuesOf(flagsOn(before, own)), ...valuesOf(change.set ?? []) };
        for (const name of change.remove ?? []) delete wanted[name];
        if (matchesSelector({ matchLabels }, own)) expect(valuesOf(flagsOn(after, own))).toEqual(wanted);
        else expect(flagsOn(after, own)).toEqual(flagsOn(before, own));
        expect(flagsOn(back, own)).toEqual(flagsOn(before, own));
      }
      expect(editsFor(after, change, { matchLabels }, machines)).toEqual([]);
      // A revert before the lists were written has nothing to take back.
      expect(editsBack(before, made)).toEqual([]);
    },
  );
  const twins = [[], 'v=2'].map((value) => entry(value, { a: '1' }));
  const examples = [[undefined, twins, [{ a: '1' }], {}, { set: ['v=2'] }]];
  fc.assert(property, { numRuns: numRuns * 100, seed: 5, examples });
});
