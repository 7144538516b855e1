import type { WireCluster } from './client/wire.js';

type Name = string | null | undefined;

const canonical = (name: Name): string => (name ?? '').replace(/^REDHAT_/, 'RHEL_');

/** IBM names RHEL 9 both `REDHAT_9_64` and `RHEL_9_64`. */
export const isSameSystem = (one: Name, other: Name): boolean => canonical(one) === canonical(other);

/** Gives IBM's spelling of the operating system, if IBM offers it for this cluster. */
export const offeredName = ({ supportedOperatingSystems }: WireCluster, name: Name): string | undefined =>
  supportedOperatingSystems?.find((offered) => isSameSystem(offered, name));

/** If IBM lists no operating systems for a cluster, none counts as unsupported. */
export const isUnsupportedSystem = (cluster: WireCluster, name: Name): boolean =>
  Boolean(name && cluster.supportedOperatingSystems?.length) && !offeredName(cluster, name);

/** IBM cannot move a pool between RHEL and RHCOS. */
export const needsNewPool = (from: Name, to: string): boolean =>
  Boolean(from) && (from === 'RHCOS') !== (to === 'RHCOS');
