import type { WireCluster } from './client/wire.js';

type Name = string | null | undefined;

const canonical = (name: Name): string => (name ?? '').replace(/^REDHAT_/, 'RHEL_');

/** IBM names RHEL 9 both `REDHAT_9_64` and `RHEL_9_64`. */
export const isSameSystem = (one: Name, other: Name): boolean => canonical(one) === canonical(other);

/** The system as IBM offers it for this cluster, if it does. */
export const offeredName = ({ supportedOperatingSystems }: WireCluster, name: Name): string | undefined =>
  supportedOperatingSystems?.find((offered) => isSameSystem(offered, name));

/** A cluster that lists no systems has said nothing against any. */
export const isUnsupportedSystem = (cluster: WireCluster, name: Name): boolean =>
  Boolean(name && cluster.supportedOperatingSystems?.length) && !offeredName(cluster, name);

/** No pool moves between RHEL and RHCOS. */
export const needsNewPool = (from: Name, to: string): boolean =>
  Boolean(from) && (from === 'RHCOS') !== (to === 'RHCOS');
