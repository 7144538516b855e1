import type { HttpAnswer } from '../platform/transport.js';
import type { Record as JudgeRecord } from './record.js';
import type { Timeline } from './timeline.js';

export interface SimRequest {
  method: string;
  /** Such as `http://127.0.0.1:7421`. */
  origin: string;
  path: string;
  query: URLSearchParams;
  headers: Record<string, string | undefined>;
  body: string;
}

/** One provider's part of the simulator. */
export interface Site {
  /** Undefined for a path that is not its own. */
  handle(request: SimRequest): HttpAnswer | undefined;
  /** The variables that point a client at it. */
  variables(origin: string): Record<string, string>;
}

/** What all sites share. */
export interface World {
  timeline: Timeline;
  record: JudgeRecord;
  random: () => number;
}

export const json = (status: number, value: unknown, headers: Record<string, string> = {}): HttpAnswer => ({
  status,
  headers: { 'content-type': 'application/json', ...headers },
  body: JSON.stringify(value),
});

export const hex = ({ random }: World, length: number): string =>
  Array.from({ length }, () => Math.floor(random() * 16).toString(16)).join('');
