import { freezeSchema, windowSchema } from '../../src/contract/calendar.js';
import { validate } from '../../src/contract/validate.js';
import { ADMIN } from './world.js';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const OPERATOR = { actor: { type: 'token', name: 'ci' }, role: 'operator' };

export const at = Date.parse;
export const iso = (ms) => new Date(ms).toISOString();
export const windowOf = (document) => validate(windowSchema, { name: 'w', timezone: 'UTC', ...document });

export const putWindow = async (world, name, document, caller = ADMIN) =>
  world.core.calendar.putWindow(name, windowOf({ name, ...document }), caller);

export const putFreeze = async (world, name, document = {}, caller = ADMIN) =>
  world.core.calendar.putFreeze(name, validate(freezeSchema, { reason: 'Incident', ...document }), caller);

export const finding = ({ findings }, code) => findings.find((one) => one.code === code);
