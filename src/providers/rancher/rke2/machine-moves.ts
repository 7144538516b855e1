// The moves that the strategies which replace machines have in common.
import type { Move, Request, Sent } from '../../port/index.js';
import { OURS, PRE_DRAIN_HOOK } from '../client/wire.js';
import { annotate, type ApiWrite } from '../client/writes.js';
import { DELETE_NEXT } from './image/pool-state.js';
import type { Machine } from './snapshot.js';

/** A write that somebody keeps undoing is not sent for ever. */
const MOST_REPEATS = 5;
/** After this long a recorded write has arrived, or never will. */
export const LATE_WRITE_MS = 15_000;

type Sender = { inputs: { sent: Sent[] } };
type PlainMove<Write = ApiWrite> = Move<Write, never>;

export const nameOf = ({ key }: Sent): string => key.replace(/ #\d+$/, '');

export const sentAs = ({ inputs }: Sender, name: string): Sent[] =>
  inputs.sent.filter((sent) => nameOf(sent) === name && !sent.retried);

export const wasAccepted = (work: Sender, name: string): boolean =>
  sentAs(work, name).some(({ outcome }) => outcome === 'accepted');

export const wait = (message: string, soon = true): PlainMove<never> => ({ do: 'wait', message, soon });

export function firstMove<Item, Found>(items: Item[], moveFor: (item: Item) => Found | undefined): Found | undefined {
  for (const item of items) {
    const move = moveFor(item);
    if (move) return move;
  }
  return undefined;
}

/** A step parks and unparks more than once, so each occasion gets its own key. */
export function send<Write>(
  work: Sender,
  name: string,
  summary: string,
  write: Write,
  effect: Request['effect'] = 'harmless',
): PlainMove<Write> {
  const { sent } = work.inputs;
  const earlier = sentAs(work, name);
  const last = earlier.at(-1);
  const again = last && (last === sent.at(-1) || new Set(earlier.map(({ key }) => key)).size >= MOST_REPEATS);
  return { do: 'write', key: again ? last.key : `${name} #${sent.length}`, summary, write, effect, repeatable: true };
}

export const choose = (work: Sender, { id, name, path }: Machine, chosen: boolean): PlainMove =>
  send(
    work,
    `${chosen ? 'choose' : 'spare'} ${id}`,
    chosen ? `make ${name} the next machine to go` : `no longer make ${name} the next machine to go`,
    annotate(path, { [DELETE_NEXT]: chosen ? OURS : null }),
  );

export const release = (work: Sender, { id, name, path }: Machine): PlainMove =>
  send(work, `release ${id}`, `let ${name} be deleted`, annotate(path, { [PRE_DRAIN_HOOK]: null }), { disrupts: id });
