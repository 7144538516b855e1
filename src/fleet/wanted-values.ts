import type { Part } from '../contract/changes.js';
import type { Pool } from '../contract/cluster.js';
import { parseFlag, parseTaint, taintId } from '../contract/node-changes.js';
import type { Setting } from '../terraform/effect.js';
import { flagsOf } from '../terraform/node-config.js';
import { taintsOf } from '../terraform/rke2.js';
import type { ReadNode } from './snapshot.js';

/** Names one value of a pool or a node, such as the kubelet flag max-pods. A topic with one value has an empty key. */
export interface Field {
  topic: Setting['topic'];
  key: string;
}

/** `to` is undefined for a value that should be absent. */
export interface Wanted extends Field {
  to: string | undefined;
}

/** A value as it was read, which may be that it is absent. Undefined in its place means that it is not known. */
export interface Seen {
  value: string | undefined;
}

export const nameOf = ({ topic, key }: Field): string => (key ? `${topic} ${key}` : topic);

const edits = (topic: Field['topic'], set: [string, string][], remove: string[] = []): Wanted[] => [
  ...set.map(([key, to]) => ({ topic, key, to })),
  ...remove.map((key) => ({ topic, key, to: undefined })),
];

/** The values that a change names outright. Versions and ages are not among them. */
export function wantedBy(part: Part): Wanted[] {
  switch (part.type) {
    case 'image':
      return part.image === undefined
        ? [{ topic: 'launch template version', key: '', to: String(part.launchTemplateVersion) }]
        : [{ topic: 'image', key: '', to: part.image }];
    case 'kubelet-args': {
      const flags = (part.set ?? []).map(parseFlag);
      return edits(
        'kubelet flag',
        flags.map(({ name, value }) => [name, value]),
        part.remove,
      );
    }
    case 'node-metadata': {
      const taints = (part.taints?.set ?? []).map(parseTaint);
      return [
        ...edits('label', Object.entries(part.labels?.set ?? {}), part.labels?.remove),
        ...edits(
          'taint',
          taints.map((taint) => [taintId(taint), taint.value ?? '']),
          part.taints?.remove,
        ),
      ];
    }
    default:
      return [];
  }
}

const named = (value: string | undefined): Seen | undefined => (value ? { value } : undefined);

const entry = (values: Record<string, string | undefined> | undefined, key: string): Seen | undefined =>
  values && { value: Object.hasOwn(values, key) ? values[key] : undefined };

/** What the provider gives the new nodes of a pool. */
export function onPool({ topic, key }: Field, pool: Pool): Seen | undefined {
  if (topic === 'version') return named(pool.version);
  if (topic === 'image') return named(pool.image);
  if (topic === 'launch template version') return named(pool.launchTemplateVersion);
  if (topic === 'label') return entry(pool.labels, key);
  return topic === 'taint' ? entry(pool.taints && taintsOf(pool.taints), key) : undefined;
}

/** The flag that Rancher gives a machine, whether or not its kubelet has been started with it. */
export const configuredFlag = (key: string, { kubeletArgs }: ReadNode): Seen | undefined =>
  entry(kubeletArgs && flagsOf(kubeletArgs), key);

/** What a node runs with. */
export function onNode({ topic, key }: Field, { image, settings }: ReadNode): Seen | undefined {
  if (topic === 'image') return named(image);
  if (topic === 'kubelet flag') return entry(settings?.startedWith && flagsOf(settings.startedWith), key);
  if (topic === 'label') return entry(settings?.labels, key);
  return topic === 'taint' ? entry(settings?.taints && taintsOf(settings.taints), key) : undefined;
}
