/** What IBM offers for one minor. The fix packs of masters and workers are separate series. */
export interface Release {
  master: string;
  worker: string;
}

export const DEFAULT_MINOR = '1.35';

export const kubernetesReleases = (): Map<string, Release> =>
  new Map([
    ['1.33', { master: '1.33.12_1561', worker: '1.33.12_1563' }],
    ['1.34', { master: '1.34.9_1544', worker: '1.34.8_1542' }],
    ['1.35', { master: '1.35.9_1530', worker: '1.35.9_1533' }],
    ['1.36', { master: '1.36.5_1537', worker: '1.36.5_1540' }],
  ]);

export const minorOf = (version: string): string => version.split(/[._]/).slice(0, 2).join('.');
export const minorNumber = (version: string): number => Number(version.split(/[._]/)[1]);
