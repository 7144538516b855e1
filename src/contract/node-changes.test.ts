import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { changeSchema } from './changes.js';
import { validate } from './validate.js';

const flags = (fields) => validate(changeSchema, { type: 'kubelet-args', ...fields });
const metadata = (fields) => validate(changeSchema, { type: 'node-metadata', ...fields });

it('reads every spelling of a flag as the same, and never splits or retypes its value', () => {
  const name = fc.stringMatching(/^[a-z][a-z-]{0,20}$/);
  const value = fc.oneof(fc.string(), fc.integer(), fc.boolean(), fc.constantFrom('a<1,b=2', '007', '1.10', ' x: y '));
  fc.assert(
    fc.property(name, value, (name, value) => {
      const wanted = [`${name}=${value}`];
      const spellings = [wanted, [`--${wanted}`], [`${name}: ${value}`], { [name]: value }, [{ [`--${name}`]: value }]];
      for (const set of spellings) expect(flags({ set }).set).toEqual(wanted);
    }),
    { seed: 5, numRuns: 300 },
  );
});

it.each([
  [{}, 'Names no flag'],
  [{ set: 'max-pods=200' }, 'a map of flags or a list of name=value'],
  [{ set: ['max-pods 200'] }, 'Write it as name=value'],
  [{ set: { 'max-pods': [1, 2] } }, 'in quotes'],
  [{ set: { v: 1.5 } }, 'in quotes'],
  [{ set: ['v=1\n2'] }, 'control character'],
  [{ set: ['v=1', '--v=2'] }, '"v" is set twice'],
  [{ set: { 'max-pods': 200 }, remove: ['--max-pods'] }, '"max-pods" is in both set and remove'],
  [{ remove: ['max-pods=200'] }, 'Give the name alone'],
  [{ remove: ['v'], machineSelector: {} }, 'leave it out to mean every machine'],
])('refuses the flags %j', (fields, words) => {
  expect(() => flags(fields)).toThrow(words);
});

it.each([
  [{ labels: {} }, 'Names no label and no taint'],
  [{ labels: { set: { 'node-role.kubernetes.io/gpu': 'true' } } }, 'Use a key under node.kubernetes.io/'],
  [{ labels: { remove: ['rke.cattle.io/machine'] } }, 'belongs to the kubelet, Rancher or Drover'],
  [{ labels: { set: { a: 'b c' } } }, 'is not a Kubernetes value'],
  [{ labels: { set: { a: 'b' }, remove: ['a'] } }, 'in both set and remove'],
  [{ taints: { set: ['drover.io/outdated:PreferNoSchedule'] } }, 'Drover itself'],
  [{ taints: { set: ['a=b'] } }, ':NoSchedule'],
  [{ taints: { remove: ['a=b:NoSchedule'] } }, 'Write a:NoSchedule'],
  [{ taints: { set: ['a=b:NoExecute'], remove: ['a:NoExecute'] } }, 'in both set and remove'],
])('refuses the metadata %j', (fields, words) => {
  expect(() => metadata(fields)).toThrow(words);
});

it('takes the labels that are open to a kubelet', () => {
  const set = { 'node.kubernetes.io/gpu': true, 'topology.kubernetes.io/zone': 'a', 'example.com/rack': 7 };
  expect(Object.values(metadata({ labels: { set } }).labels.set)).toEqual(['true', 'a', '7']);
});
