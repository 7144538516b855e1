import { expect, it } from '@jest/globals';
import { warning } from '../contract/problem.js';
import { campaignGroups } from './finding-groups.js';

const leftOut = (name, code, cause) => ({
  cluster: { name },
  cause,
  reason: { code, message: `Not ${name}.`, hint: 'Fix.' },
});
const planOf = (name, ...findings) => ({ cluster: { name }, findings });

it('says each finding once with its clusters, the worst first, and keeps wordings that differ', () => {
  const closed = warning('OUTSIDE_WINDOW', 'It is shut.', 'Wait.');
  const waves = [
    {
      clusters: [planOf('a', closed, warning('PODS', 'web stays.', 'Move.')), planOf('b', closed)],
      leftOut: [leftOut('iks', 'UNSUPPORTED_CHANGE', 'not-applicable')],
    },
    {
      clusters: [planOf('c', closed, warning('PODS', 'db stays.', 'Move.'))],
      leftOut: [leftOut('prod-1', 'TICKET_REQUIRED', 'blocked'), leftOut('prod-2', 'TICKET_REQUIRED', 'blocked')],
    },
  ];
  expect(campaignGroups({ waves, findings: [] })).toEqual([
    { label: 'Left out', code: 'TICKET_REQUIRED', clusters: ['prod-1', 'prod-2'], lines: ['Not <cluster>.', 'Fix.'] },
    { label: 'Warning', code: 'OUTSIDE_WINDOW', clusters: ['a', 'b', 'c'], lines: ['It is shut.', 'Wait.'] },
    { label: 'Warning', code: 'PODS', clusters: ['a', 'c'], lines: ['a: web stays.', 'c: db stays.', 'Move.'] },
    { label: 'Does not apply', code: 'UNSUPPORTED_CHANGE', clusters: ['iks'], lines: ['Not iks.', 'Fix.'] },
  ]);
});
