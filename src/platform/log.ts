import { pino } from 'pino';
import { redact } from './secrets.js';

type Line = (context: object, message: string) => void;
export abstract class Log {
  abstract debug: Line;
  abstract info: Line;
  abstract warn: Line;
  abstract error: Line;
}

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;

/** JSON lines on standard error. */
export function createLog(level: (typeof LOG_LEVELS)[number]): Log {
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    { write: (line) => void process.stderr.write(redact(line)) },
  );
}
