export interface Version {
  major: number;
  minor: number;
  patch: number | undefined;
  fixPack: number | undefined;
  text: string;
}

/** Reads `1.35`, `1.35.9_1533`, `4.21.40_1540_openshift` and a kubelet's `v1.35.9+IKS`. */
export function parseVersion(text: string | null | undefined): Version | undefined {
  const match = /^v?(\d+)\.(\d+)(?:\.(\d+))?(?:_(\d+))?\S*/.exec(text?.trim() ?? '');
  if (!match) return undefined;
  const number = (part: string | undefined): number | undefined => (part === undefined ? undefined : Number(part));
  return {
    major: Number(match[1]),
    minor: Number(match[2]),
    patch: number(match[3]),
    fixPack: number(match[4]),
    text: match[0],
  };
}

/** Any version field may read `A`, `A (pending)`, `A --> B` or `A --> B (pending)`, where A is what runs. */
export function parseVersionField(text: string | null | undefined): { running: Version | undefined; pending: boolean } {
  return { running: parseVersion(text?.split('-->')[0]), pending: /-->|pending/.test(text ?? '') };
}

export const compareMinors = (a: Version, b: Version): number => a.major - b.major || a.minor - b.minor;
