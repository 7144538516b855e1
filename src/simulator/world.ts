import type { HttpAnswer } from '../platform/transport.js';
import type { Record as JudgeRecord } from './record.js';
import type { Timeline } from './timeline.js';

export interface SimRequest {
  method: string;
  /** An origin looks like `http://127.0.0.1:7421`. */
  origin: string;
  path: string;
  query: URLSearchParams;
  headers: Record<string, string | undefined>;
  body: string;
}

/** A site is one provider's part of the simulator. */
export interface Site {
  /** Gives undefined for a path that belongs to another site. */
  handle(request: SimRequest): HttpAnswer | undefined;
  /** Gives the environment variables that point a client at this site. */
  variables(origin: string): Record<string, string>;
}

/** All sites share one world. */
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
