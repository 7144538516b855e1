/** A release is what IBM offers for one minor. The fix packs of masters and workers are separate series. */
export interface Release {
  master: string;
  worker: string;
  /** `/v1/versions` names this patch instead, where that list trails. */
  listed?: string;
  endOfService?: string;
}

export const DEFAULT_MINORS = { kubernetes: '1.35', openshift: '4.21' };
export const OPERATING_SYSTEMS = { kubernetes: ['UBUNTU_24_64', 'UBUNTU_22_64'], openshift: ['RHCOS', 'RHEL_9_64'] };

/** IBM has two names for RHEL 9. */
export const systemNamed = (name: string): string => (name === 'REDHAT_9_64' ? 'RHEL_9_64' : name);

export const kubernetesReleases = (): Map<string, Release> =>
  new Map([
    ['1.33', { master: '1.33.12_1561', worker: '1.33.12_1563' }],
    ['1.34', { master: '1.34.9_1544', worker: '1.34.8_1542' }],
    ['1.35', { master: '1.35.9_1530', worker: '1.35.9_1533' }],
    ['1.36', { master: '1.36.5_1537', worker: '1.36.5_1540' }],
  ]);

export const openShiftReleases = (): Map<string, Release> =>
  new Map([
    ['4.20', { master: '4.20.23_1551_openshift', worker: '4.20.24_1553_openshift' }],
    ['4.21', { master: '4.21.35_1537_openshift', worker: '4.21.40_1540_openshift' }],
    ['4.22', { master: '4.22.9_1518_openshift', worker: '4.22.8_1517_openshift' }],
  ]);

export const isOpenShift = (version: string): boolean => version.startsWith('4.');

/** OpenShift 4.21 is built on Kubernetes 1.34. */
export const kubeletVersionOf = (version: string): string =>
  isOpenShift(version) ? `v1.${minorNumber(version) + 13}.9` : `v${version.split('_')[0]}+IKS`;

export const minorOf = (version: string): string => version.split(/[._]/).slice(0, 2).join('.');
export const minorNumber = (version: string): number => Number(version.split(/[._]/)[1]);
