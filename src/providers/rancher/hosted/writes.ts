import { type Edit, edited } from './edit.js';
import { cloudList, entryNamed, nameOf, type HostedSnapshot, wantedList } from './snapshot.js';
import { cloudValueOf, type SettingCopy } from './settings.js';
import { CLOUDS, type Entry, REFRESH_STAMP } from './wire.js';

/** What has changed in the cloud since a list was written, by name. The operator would undo each of these. */
export interface Drift {
  added: string[];
  removed: string[];
  changed: { group: string; fields: string[] }[];
}

/** Entries hold user data, so a write only names what it changes. Its body is built from the same `resourceVersion`. */
export type HostedWrite = { resourceVersion: string } & (
  | { call: 'refresh'; purpose: 'before' | 'during' | 'proof'; operatorSince?: string }
  | { call: 'set-version'; version: string | null }
  | { call: 'edit-group'; edit: Edit }
  | { call: 'follow-cloud'; drift: Drift }
  | { call: 'follow-setting'; setting: SettingCopy }
  | { call: 'release-list' }
);

/** A merge patch of the cluster. A key that is left out stays as it is, and null removes one. */
export interface Patch {
  metadata: { resourceVersion: string; annotations?: { [REFRESH_STAMP]: null } };
  spec?: Record<string, Record<string, unknown>>;
}

export function followed(snapshot: HostedSnapshot, list: Entry[], { added, removed, changed }: Drift): Entry[] {
  const { cloud } = snapshot;
  const inCloud = (name: string): Entry | undefined => entryNamed(cloud, cloudList(snapshot), name);
  const kept = list
    .filter((entry) => !removed.includes(nameOf(cloud, entry)))
    .map((entry): Entry => {
      const name = nameOf(cloud, entry);
      const fields = changed.find(({ group }) => group === name)?.fields ?? [];
      return { ...entry, ...Object.fromEntries(fields.map((field) => [field, inCloud(name)?.[field]] as const)) };
    });
  return [...kept, ...cloudList(snapshot).filter((entry) => added.includes(nameOf(cloud, entry)))];
}

/** Gives undefined where the list would be empty, which would delete every group. */
export function patchFor(write: HostedWrite, snapshot: HostedSnapshot): Patch | undefined {
  const { cloud } = snapshot;
  const metadata = { resourceVersion: write.resourceVersion };
  const setting = (key: string, value: unknown): Patch => ({
    metadata,
    spec: { [`${cloud}Config`]: { [key]: value } },
  });
  const listing = (list: Entry[]): Patch | undefined => {
    // A stale size would undo a resize, and on EKS that scale-down ignores disruption budgets.
    const { size } = CLOUDS[cloud];
    const [first, ...rest] = size ? list.map((entry) => ({ ...entry, [size]: null })) : list;
    return first && setting(CLOUDS[cloud].list, [first, ...rest]);
  };
  const base = wantedList(snapshot) ?? cloudList(snapshot);

  switch (write.call) {
    case 'refresh':
      return { metadata: { ...metadata, annotations: { [REFRESH_STAMP]: null } } };
    case 'set-version':
      return setting('kubernetesVersion', write.version);
    case 'release-list':
      return setting(CLOUDS[cloud].list, null);
    case 'follow-setting':
      return setting(write.setting.key, cloudValueOf(snapshot, write.setting.key));
    case 'follow-cloud':
      return listing(followed(snapshot, base, write.drift));
    case 'edit-group':
      return listing(
        base.map((entry) => (nameOf(cloud, entry) === write.edit.group ? edited(cloud, entry, write.edit) : entry)),
      );
  }
}
