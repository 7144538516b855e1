import { expect, it } from '@jest/globals';
import { ask, nodeStep, upgrade } from '../../../test/support/given.js';
import { pauseGate } from './pause.gate.js';

const PAUSE = { type: 'PauseRequested', data: {} };
const STARTED = { type: 'StepStarted', data: { step: nodeStep('a') } };

it('holds back a step that has committed to nothing', async () => {
  const state = upgrade({ events: [STARTED, PAUSE] });
  expect(await ask(pauseGate, { state })).toMatchObject({ is: 'wait', wait: { reason: 'PAUSED' } });
});

it('lets a step finish what it has committed to', async () => {
  const request = { key: 'replace', effect: 'commits' };
  const written = { type: 'WriteRecorded', data: { step: 'a', request, notAfter: '2027-01-04T09:00:10Z' } };
  expect(await ask(pauseGate, { state: upgrade({ events: [STARTED, written, PAUSE] }) })).toEqual({ is: 'pass' });
});
