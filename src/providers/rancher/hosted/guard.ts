import { listSome } from '../../../contract/nearest.js';
import { cloudList, namesOf, type HostedSnapshot, sameValue, unlistedGroups, wantedList } from './snapshot.js';
import { cloudValueOf, hasDrifted } from './settings.js';
import { CLOUDS, type Entry } from './wire.js';
import type { Patch } from './writes.js';

/** Describes the harm, if any, that the operator would do to the cloud's groups on seeing this list. */
export function harmOfList(list: Entry[], snapshot: HostedSnapshot): string | undefined {
  const { cloud } = snapshot;
  if (list.length === 0) return 'the list of node groups is empty, so Rancher would delete every group';
  const names = namesOf(cloud, list);
  const inCloud = [...namesOf(cloud, cloudList(snapshot)), ...unlistedGroups(snapshot)];
  const missing = inCloud.filter((name) => !names.includes(name));
  if (missing.length > 0) return `the list of node groups lacks ${listSome(missing)}, which Rancher would delete`;
  if (names.includes('') || new Set(names).size < names.length) return 'a name in the list is empty or repeated';
  const extra = names.filter((name) => !inCloud.includes(name));
  if (extra.length > 0) return `the list of node groups holds ${listSome(extra)}, which Rancher would create`;
  if (list.some((entry) => entry[CLOUDS[cloud].version] === ''))
    return "a node group has an empty version, so Rancher would roll it along with the control plane, without Drover's checks";
  const incomplete = ({ config, launchTemplate }: Entry): boolean =>
    cloud === 'gke' ? config == null : launchTemplate != null && launchTemplate.version == null;
  return list.some(incomplete) ? "a node group lacks a field without which Rancher's operator stops" : undefined;
}

/** Checks a patch just before it is sent, and gives the reason if it must not be. */
export function refusalOf({ metadata, spec }: Patch, snapshot: HostedSnapshot): string | undefined {
  if (!metadata.resourceVersion || metadata.resourceVersion !== snapshot.resourceVersion)
    return 'it is not tied to the version of the cluster that was read';
  if (!spec) return undefined;
  const { cloud, config, upstream, nodes } = snapshot;
  const [field, ...others] = Object.entries(spec[`${cloud}Config`] ?? {});
  if (!field || others.length > 0 || Object.keys(spec).length > 1) return 'it does not change exactly one field';

  const [key, value] = field;
  if (key === 'kubernetesVersion') return value === '' ? 'the version is empty' : undefined;
  if (hasDrifted(snapshot, key) && sameValue(value, cloudValueOf(snapshot, key))) return undefined;
  if (key !== CLOUDS[cloud].list || (value !== null && !Array.isArray(value)))
    return `Drover never writes ${key} like that`;
  if (value === null) return config.imported ? undefined : 'Rancher needs the list of a cluster that it created';
  if (!upstream) return "the cloud's node groups are not known";
  if (!nodes && wantedList(snapshot) === null) return 'the Nodes cannot be read, so a node group could be overlooked';
  return harmOfList(value as Entry[], snapshot);
}
