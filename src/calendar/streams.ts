import type { Freeze, Window } from '../contract/calendar.js';
import type { Actor } from '../contract/event.js';
import type { StreamKind } from '../platform/store/stream-repository.js';

/** This is the state of a window or a freeze. A deleted one keeps its stream, and can be saved again. */
export interface Entry<Document> {
  document: Document;
  deleted: boolean;
  updatedAt: number;
  updatedBy: Actor;
}

/** Both events hold the whole document, so that the record shows what was deleted. */
export interface EntryEvent<Document> {
  type: `${'Window' | 'Freeze'}${'Saved' | 'Deleted'}`;
  data: Document;
}

export type EntryKind<Document extends object> = StreamKind<Entry<Document>, EntryEvent<Document>>;

const entryKind = <Document extends object>(name: string): EntryKind<Document> => ({
  name,
  schemaVersion: 1,
  isWhole: (state) => typeof (state as Partial<Entry<{ name?: unknown }>> | null)?.document?.name === 'string',
  evolve: (_state, { type, data, at, actor }) => ({
    document: data,
    deleted: type.endsWith('Deleted'),
    updatedAt: at,
    updatedBy: actor,
  }),
  index: ({ deleted }) => ({ status: deleted ? 'deleted' : 'saved', ended: deleted }),
});

export const windowKind = entryKind<Window>('window');
export const freezeKind = entryKind<Freeze>('freeze');
