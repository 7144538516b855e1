import { redact } from './secrets.js';

const LONGEST = 300;

/** Text from outside goes into events, so it is cut short and loses its secrets, control characters and full stop. */
export const outsideText = (text: string): string =>
  redact(text)
    .slice(0, LONGEST)
    .replace(/[\p{Cc}\p{Surrogate}]+/gu, ' ')
    .trim()
    .replace(/\.$/, '');
