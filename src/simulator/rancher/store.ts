import type { Metadata } from '../../kubernetes/objects.js';
import { canonicalJson } from '../../platform/json.js';
import type { HttpAnswer } from '../../platform/transport.js';
import { hex, type World } from '../world.js';

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
}

/** Gives a name such as `machines.cluster.x-k8s.io` or `secrets`. */
export type Resource = string;

export function resourceOf({ apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>): Resource {
  return [`${kind.toLowerCase()}s`, ...apiVersion.split('/').slice(0, -1)].join('.');
}

/** Sees a client's write before it is stored. It may change `next`, or refuse it with an answer. */
export type Admission<Stored = KubeObject> = (next: Stored, old: Stored | undefined) => HttpAnswer | undefined;

const keyOf = (namespace: string | undefined, name: string): string => `${namespace ?? ''}/${name}`;

const wanted = (object: KubeObject): string => canonicalJson({ ...object, metadata: undefined, status: undefined });
const observed = ({ metadata, status }: KubeObject & { status?: unknown }): string =>
  canonicalJson({ metadata, status });

/** Stores the management cluster's objects. Each keeps its identity, so a reference to it stays current. */
export class ObjectStore {
  private readonly resources = new Map<Resource, Map<string, KubeObject>>();
  private readonly watchers: ((object: KubeObject) => void)[] = [];
  private readonly admissions = new Map<Resource, Admission[]>();
  private revision = 1000;

  constructor(private readonly world: World) {}

  get<Stored extends KubeObject>(resource: Resource, namespace: string | undefined, name: string): Stored | undefined {
    return this.resources.get(resource)?.get(keyOf(namespace, name)) as Stored | undefined;
  }

  /** The oldest object comes first. */
  list<Stored extends KubeObject>(resource: Resource): Stored[] {
    return [...(this.resources.get(resource)?.values() ?? [])] as Stored[];
  }

  has(object: KubeObject): boolean {
    return this.get(resourceOf(object), object.metadata.namespace, object.metadata.name) === object;
  }

  create<Stored extends KubeObject>(object: Stored): Stored {
    const uid = [8, 4, 4, 4, 12].map((length) => hex(this.world, length)).join('-');
    Object.assign(object.metadata, { uid, generation: 1, creationTimestamp: this.timestamp() });
    const objects = this.resources.get(resourceOf(object)) ?? new Map<string, KubeObject>();
    this.resources.set(resourceOf(object), objects.set(keyOf(object.metadata.namespace, object.metadata.name), object));
    this.changed(object);
    return object;
  }

  /** Every change goes through here. One that changes nothing moves no version and wakes nobody. */
  update<Stored extends KubeObject>(object: Stored, change: (object: Stored) => unknown): void {
    const before = JSON.stringify(object);
    change(object);
    if (JSON.stringify(object) === before) return;
    const old = JSON.parse(before) as KubeObject;
    if (wanted(object) !== wanted(old)) object.metadata.generation = (old.metadata.generation ?? 0) + 1;
    else if (observed(object) === observed(old)) return;
    this.changed(object);
  }

  /** Null removes an annotation. */
  annotate(object: KubeObject, annotations: Record<string, string | null>): void {
    this.update(object, ({ metadata }) => {
      const entries = Object.entries({ ...metadata.annotations, ...annotations });
      metadata.annotations = Object.fromEntries(
        entries.filter((entry): entry is [string, string] => entry[1] !== null),
      );
    });
  }

  remove(object: KubeObject): void {
    this.resources.get(resourceOf(object))?.delete(keyOf(object.metadata.namespace, object.metadata.name));
    this.changed(object);
  }

  /** The watcher runs at once after each creation, change and removal, so it should react through a timer. */
  watch(watcher: (object: KubeObject) => void): void {
    this.watchers.push(watcher);
  }

  admit<Stored extends KubeObject>(resource: Resource, admission: Admission<Stored>): void {
    this.admissions.set(resource, [...(this.admissions.get(resource) ?? []), admission as Admission]);
  }

  refusalOf(next: KubeObject, old: KubeObject | undefined): HttpAnswer | undefined {
    for (const admission of this.admissions.get(resourceOf(next)) ?? []) {
      const refusal = admission(next, old);
      if (refusal) return refusal;
    }
    return undefined;
  }

  timestamp(): string {
    return new Date(this.world.timeline.now).toISOString().replace(/\.\d+Z$/, 'Z');
  }

  private changed(object: KubeObject): void {
    object.metadata.resourceVersion = String(this.revision++);
    for (const watcher of this.watchers) watcher(object);
  }
}
