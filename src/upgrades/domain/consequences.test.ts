import { expect, it } from '@jest/globals';
import { pauseConsequence, revertConsequence } from './consequences.js';

const failure = { code: 'NODE_TIMEOUT', message: 'Too slow.', hint: 'Retry.' };
const intent = { change: { type: 'image', image: 'new' } };

it.each([
  { state: { active: [] }, says: 'No step is in flight, so it pauses now' },
  { state: { active: [{}] }, says: 'Finishes the step in flight' },
  { state: { active: [{ failure }], failure }, says: 'A step has failed, so the upgrade halts first' },
])('says of a pause: $says', ({ state, says }) => {
  expect(pauseConsequence(state)).toContain(says);
});

it.each([
  { state: { touched: false }, says: 'No node has changed yet' },
  { state: { touched: true }, says: 'Ends this upgrade between two steps' },
  { state: { touched: true, ended: {} }, says: 'Starts a new upgrade that gives the changed nodes the image' },
])('says of a revert: $says', ({ state, says }) => {
  expect(revertConsequence({ ...state, active: [], intent })).toContain(says);
});
