import { z } from 'zod';
import { parseJson } from '../../../platform/json.js';
import { number, text, verbatim, wire } from '../../../platform/wire.js';

/** The few fields of a machine config that say which image it boots. None of them is a secret. */
export type ImageFields = Partial<Record<(typeof IMAGE_FIELDS)[number], string>>;

const IMAGE_FIELDS = [
  'cloneFrom',
  'creationType',
  'contentLibrary',
  'ami',
  'region',
  'image',
  'machineImage',
  'vmImage',
  'imageName',
  'imageId',
  'diskInfo',
] as const;

export interface Driver {
  title: string;
  /** Names the driver's block in Terraform's `rancher2_machine_config_v2`. */
  block: string;
  field(fields: ImageFields): keyof ImageFields;
}

const DRIVERS: Record<string, Driver> = {
  Vmwarevsphere: { title: 'vSphere', block: 'vsphere_config', field: () => 'cloneFrom' },
  Amazonec2: { title: 'EC2', block: 'amazonec2_config', field: () => 'ami' },
  Azure: { title: 'Azure', block: 'azure_config', field: () => 'image' },
  Digitalocean: { title: 'DigitalOcean', block: 'digitalocean_config', field: () => 'image' },
  Linode: { title: 'Linode', block: 'linode_config', field: () => 'image' },
  Google: { title: 'Google', block: 'google_config', field: () => 'machineImage' },
  Nutanix: { title: 'Nutanix', block: 'nutanix_config', field: () => 'vmImage' },
  Openstack: {
    title: 'OpenStack',
    block: 'openstack_config',
    field: ({ imageId }) => (imageId ? 'imageId' : 'imageName'),
  },
  Harvester: {
    title: 'Harvester',
    block: 'harvester_config',
    field: ({ diskInfo }) => (diskInfo ? 'diskInfo' : 'imageName'),
  },
};

export const DRIVER_TITLES = Object.values(DRIVERS).map(({ title }) => title);

/** Finds the driver from the kind of a machine config, a machine or a machine template. */
export function driverOf(kind = ''): Driver | undefined {
  const name = kind.replace(/(Config|Machine|MachineTemplate)$/, '');
  return Object.hasOwn(DRIVERS, name) ? DRIVERS[name] : undefined;
}

export const imageFieldsOf = (object: Record<string, unknown> | undefined): ImageFields =>
  Object.fromEntries(IMAGE_FIELDS.flatMap((key) => (typeof object?.[key] === 'string' ? [[key, object[key]]] : [])));

const disksSchema = verbatim(wire({ disks: z.array(wire({ imageName: text, bootOrder: number })) }));
type Disks = z.infer<typeof disksSchema>;

const disksIn = (diskInfo = ''): Disks => disksSchema.safeParse(parseJson(diskInfo)).data ?? {};

/** Harvester boots the disk with an image that comes first in the boot order. */
function bootDisk({ disks }: Disks): { imageName?: string } | undefined {
  const order = ({ bootOrder }: { bootOrder?: number }): number => bootOrder || Number.MAX_SAFE_INTEGER;
  return Array.isArray(disks) ? disks.filter(({ imageName }) => imageName).sort((a, b) => order(a) - order(b))[0] : {};
}

/** The image is empty where the driver's default applies. */
export function imageOf(driver: Driver, fields: ImageFields): string {
  const field = driver.field(fields);
  const value = fields[field] ?? '';
  return field === 'diskInfo' ? (bootDisk(disksIn(value))?.imageName ?? '') : value;
}

/** The value that the driver's field takes for this image. */
export function valueFor(driver: Driver, fields: ImageFields, image: string): string {
  if (driver.field(fields) !== 'diskInfo') return image;
  const info = disksIn(fields.diskInfo);
  Object.assign(bootDisk(info) ?? {}, { imageName: image });
  return JSON.stringify(info);
}
