/** Gives `1.33` for `v1.33.2-gke.1100`. Text that names no minor comes back as it is. */
export const minorOf = (version: string): string => /\d+\.\d+/.exec(version)?.[0] ?? version;

export const RELATIVE_VERSION = /^latest(?:-([1-9]))?$/;

export const isRelative = (version: string): boolean => RELATIVE_VERSION.test(version);

const NUMERIC = new Intl.Collator('en', { numeric: true });

/** Orders versions by their minor alone, oldest first. */
export const byMinor = (a: string, b: string): number => NUMERIC.compare(minorOf(a), minorOf(b));

/**
 * Turns `latest` or `latest-N` into a minor, counted from the newest that a provider offers. Any other version comes
 * back as it is. Gives undefined if there is nothing to count from.
 */
export function resolveRelative(version: string, offered: string[] = []): string | undefined {
  const relative = RELATIVE_VERSION.exec(version);
  if (!relative) return version;
  const [major, minor] = minorOf(offered.toSorted(byMinor).at(-1) ?? '').split('.');
  return minor === undefined ? undefined : `${major}.${Math.max(0, Number(minor) - Number(relative[1] ?? 0))}`;
}

/** What a relative version came to for one upgrade. */
export interface Resolution {
  /** The minor that it was counted from. */
  newest: string;
  /** The minor that it means, if this upgrade stops short of that. */
  goesOnTo?: string;
}
