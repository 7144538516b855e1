import { expect, it } from '@jest/globals';
import { planOf, realPlan } from '../../test/support/terraform.js';
import { readPlan } from './plan-file.js';

const read = (content, encoding) => readPlan(Buffer.from(content, encoding), 'plan.json');
const json = JSON.stringify;
const PLAN = json(realPlan('image'));

it.each(['utf8', 'utf16le'])('reads a plan the same as PowerShell saves it, in %s', (encoding) => {
  expect(read(`\ufeff${PLAN}\r\n`, encoding)).toEqual(read(PLAN));
});

it('reads the plan of a configuration with no resources', () => {
  expect(read(json({ format_version: '1.2', planned_values: { root_module: {} } }))).toEqual([]);
});

it.each([
  ['binary', 'PK\x03\x04made-up-secret'],
  ['encrypted', json({ encrypted_data: 'made-up-secret', lineage: '' })],
  ['is a state', json({ version: 4, lineage: 'a', resources: [] })],
  ['is a state', json({ format_version: '1.0', values: { root_module: {} } })],
  ['stream', '{"@level":"info","@message":"made-up-secret"}\n{"@level":"info"}\n'],
  ['is empty', '\n'],
  ['cut short', PLAN.slice(0, -9)],
  ['is not JSON', 'token = made-up-secret'],
  ['is not a Terraform plan', 'null'],
  ['plan that failed', json({ ...planOf(), errored: true })],
  ['format_version', json({ ...planOf(), format_version: '2.0' })],
  ['resource_changes.0.change', json(planOf({ address: 'a.b', type: 'a' }))],
])('refuses a file with "%s" and the right command, and quotes none of it', (fault, content) => {
  expect(() => read(content)).toThrow(fault);
  expect(() => read(content)).toThrow('terraform show -json plan.out > plan.json');
  expect(() => read(content)).not.toThrow('made-up-secret');
});
