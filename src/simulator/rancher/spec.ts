import type { PoolObject, RkeSettings, Role, Strings } from './objects.js';

export interface RancherPoolSpec {
  name: string;
  /** The default is 1. */
  size?: number;
  /** The default is the worker role. */
  roles?: Role[];
  image?: string;
  /** Pools that give the same name share one machine config. */
  config?: string;
  /** These fields are added to the driver's usual ones in the pool's machine config. */
  configFields?: Record<string, unknown>;
  labels?: Strings;
  /** These fields are added to the pool's entry in `machinePools`. */
  fields?: Partial<PoolObject>;
}

export interface RancherSpec {
  name: string;
  id?: string;
  namespace?: string;
  /** A version looks like `v1.33.11+rke2r1` or `v1.33.11+k3s1`. */
  version?: string;
  /** The default is Vmwarevsphere. With `custom` the pools are only groups of registered machines. */
  driver?: keyof typeof DRIVERS | 'custom';
  pools: RancherPoolSpec[];
  rkeConfig?: RkeSettings;
  /** Only these images and those of the pools exist. Without the list, every image does. */
  images?: string[];
  /** With false, the cluster starts without pods. */
  apps?: boolean;
}

export const DEFAULT_VERSION = 'v1.33.11+rke2r1';

/** Builds each driver's machine config for an image. */
export const DRIVERS = {
  Vmwarevsphere: (image = '/dc1/vm/ubuntu-22.04') => ({
    creationType: 'template',
    cloneFrom: image,
    contentLibrary: '',
    datacenter: '/dc1',
    cpuCount: '4',
    sshPassword: 'simulated-ssh-password',
  }),
  Amazonec2: (image = 'ami-0aaaaaaaaaaaaaaaa') => ({
    ami: image,
    region: 'eu-west-1',
    instanceType: 'm6i.xlarge',
    sshUser: 'ubuntu',
    userdata: 'simulated-cloud-init',
  }),
  Azure: (image = 'ubuntu-22.04') => ({ image }),
  Digitalocean: (image = 'ubuntu-22.04') => ({ image }),
  Linode: (image = 'ubuntu-22.04') => ({ image }),
  Google: (image = 'ubuntu-22.04') => ({ machineImage: image }),
  Nutanix: (image = 'ubuntu-22.04') => ({ vmImage: image }),
  Openstack: (image = 'ubuntu-22.04') => ({ imageName: image, imageId: '' }),
  Harvester: (image = 'default/ubuntu-22.04') => ({
    diskInfo: JSON.stringify({
      disks: [
        { imageName: image, size: 40, bootOrder: 1 },
        { storageClassName: 'fast', size: 100 },
      ],
    }),
  }),
} satisfies Record<string, (image?: string) => Record<string, unknown>>;

/** Gives the image that a driver boots from this machine config. */
export function bootedImage(fields: Record<string, unknown>): string {
  const text = fields as Record<string, string | undefined>;
  if (text.creationType === 'legacy') return 'boot2docker';
  if (text.diskInfo)
    return (JSON.parse(text.diskInfo) as { disks: { imageName?: string }[] }).disks[0]?.imageName ?? '';
  const names = ['cloneFrom', 'ami', 'image', 'machineImage', 'vmImage', 'imageId', 'imageName'];
  return names.map((name) => text[name]).find(Boolean) ?? '';
}
