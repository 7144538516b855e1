import { AsyncLocalStorage } from 'node:async_hooks';
import { calendarName } from '../contract/calendar.js';
import { DroverError } from '../contract/errors.js';
import type { Actor } from '../contract/event.js';
import { shown } from '../contract/fields.js';
import { suggest } from '../contract/nearest.js';
import { canonicalJson } from '../platform/json.js';
import type { Runtime } from '../platform/runtime.js';
import { StreamRepository } from '../platform/store/stream-repository.js';
import type { Entry, EntryEvent, EntryKind } from './streams.js';

/** Holds changes that a plan takes as made. */
interface Draft<Document> {
  saved: Entry<Document>[];
  deleted: string[];
}

/** Stores the windows, or the freezes, by name. Each change queues a reconcile, which wakes the work that waits. */
export class Register<Document extends { name: string }> {
  private readonly repository: StreamRepository<Entry<Document>, EntryEvent<Document>>;
  private readonly drafts = new AsyncLocalStorage<Draft<Document>>();

  constructor(
    private readonly title: 'Window' | 'Freeze',
    private readonly kind: EntryKind<Document>,
    runtime: Runtime,
    private readonly onChange: () => void,
  ) {
    this.repository = new StreamRepository(kind, runtime);
  }

  get isAssuming(): boolean {
    return this.drafts.getStore() !== undefined;
  }

  /** Within `work`, and for nobody else, `allOrNone`, `find` and `require` answer as if the draft had been applied. */
  assuming<Result>(draft: Draft<Document>, work: () => Promise<Result>): Promise<Result> {
    return this.drafts.run(draft, work);
  }

  /** Throws `UnreadableStream` where `all` leaves one out: a freeze that cannot be read must not count as lifted. */
  async allOrNone(): Promise<Entry<Document>[]> {
    return this.withDraft((await this.repository.find({ ended: false })).map(({ state }) => state));
  }

  async all(isVisible: (document: Document) => boolean = () => true): Promise<Entry<Document>[]> {
    const streams = await this.repository.findReadable({ ended: false });
    return streams
      .map(({ state }) => state)
      .filter(({ document }) => isVisible(document))
      .sort((a, b) => a.document.name.localeCompare(b.document.name));
  }

  async find(name: string): Promise<Entry<Document> | undefined> {
    const stream = calendarName.safeParse(name).success ? await this.repository.load(this.idOf(name)) : undefined;
    return this.withDraft(stream && !stream.state.deleted ? [stream.state] : []).find(
      ({ document }) => document.name === name,
    );
  }

  async require(name: string, isVisible: (document: Document) => boolean = () => true): Promise<Entry<Document>> {
    const entry = await this.find(name);
    if (entry && isVisible(entry.document)) return entry;
    const known = this.withDraft(await this.all(isVisible)).map(({ document }) => document.name);
    const message = `There is no ${this.kind.name} ${shown(name)}. ${suggest(name, known)}`;
    throw new DroverError('not-found', this.title === 'Window' ? 'UNKNOWN_WINDOW' : 'UNKNOWN_FREEZE', message);
  }

  /** `make` is given the stored entry, if any. Saving an equal document records nothing. */
  async save(name: string, actor: Actor, make: (standing?: Entry<Document>) => Document): Promise<Entry<Document>> {
    const saved = await this.change(name, actor, (state) => {
      const standing = state?.deleted ? undefined : state;
      const data = make(standing);
      return canonicalJson(data) === canonicalJson(standing?.document) ? [] : [{ type: `${this.title}Saved`, data }];
    });
    return saved ?? this.require(name);
  }

  /** `check` may throw to refuse. */
  async delete(
    name: string,
    actor: Actor,
    check: (document: Document) => Promise<void> | void,
  ): Promise<Entry<Document>> {
    const standing = await this.require(name);
    const deleted = await this.change(name, actor, async (state = standing) => {
      await check(state.document);
      return state.deleted ? [] : [{ type: `${this.title}Deleted`, data: state.document }];
    });
    return deleted ?? standing;
  }

  private async change(
    name: string,
    actor: Actor,
    decide: (state?: Entry<Document>) => EntryEvent<Document>[] | Promise<EntryEvent<Document>[]>,
  ): Promise<Entry<Document> | undefined> {
    const stream = await this.repository.update(this.idOf(name), actor, decide, { wake: true });
    this.onChange();
    return stream?.state;
  }

  private withDraft(stored: Entry<Document>[]): Entry<Document>[] {
    const { saved = [], deleted = [] } = this.drafts.getStore() ?? {};
    const replaced = new Set([...deleted, ...saved.map(({ document }) => document.name)]);
    return [...stored.filter(({ document }) => !replaced.has(document.name)), ...saved];
  }

  private idOf(name: string): string {
    return `${this.kind.name}:${name}`;
  }
}
