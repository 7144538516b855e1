/** Gives `1.33` for `v1.33.2-gke.1100`. Text that names no minor comes back as it is. */
export const minorOf = (version: string): string => /\d+\.\d+/.exec(version)?.[0] ?? version;
