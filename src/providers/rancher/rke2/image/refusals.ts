// Why a cluster cannot take an image, and what would work.
import { shown } from '../../../../contract/fields.js';
import { listSome } from '../../../../contract/nearest.js';
import { blocker, type Finding } from '../../../../contract/problem.js';
import { DRIVER_TITLES, driverOf, imageOf } from '../drivers.js';
import type { MachinePool } from '../snapshot.js';
import { annotationOf, CONFIG_API, OURS, PAUSED } from '../../client/wire.js';
import type { ImageSwap } from './swap.js';

const AMI = /^ami-([0-9a-f]{8}|[0-9a-f]{17})$/;
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

export const namesOf = (pools: MachinePool[]): string => listSome(pools.map(({ name }) => name));

function wrongIntent({ goal, snapshot }: ImageSwap): Finding | undefined {
  if (snapshot.pools.length === 0) {
    const message = `Cluster ${snapshot.name} is a custom cluster: Rancher did not create its machines, and cannot replace them.`;
    return blocker(
      'UNSUPPORTED_CHANGE',
      message,
      'Register machines built from the new image, then remove the old ones. Versions and kubelet flags work here.',
    );
  }
  if (goal.change.image === undefined)
    return blocker(
      'UNSUPPORTED_CHANGE',
      `launchTemplateVersion is for EKS node groups, and ${snapshot.name} has machine pools.`,
      'Give the VM template or AMI as "image".',
    );
  if (goal.rollout.drain === 'none')
    return blocker(
      'DRAIN_REQUIRED',
      'rollout.drain is "none", but no pod outlives the replacement of its machine.',
      'Leave rollout.drain out.',
    );
  return undefined;
}

export const configMissing = ({ name, spec }: MachinePool): Finding =>
  blocker(
    'CONFIG_MISSING',
    `Pool ${name} names the machine config ${spec.machineConfigRef?.name}, which does not exist.`,
    'Edit the pool in Rancher and save it.',
  );

function wrongPool(pool: MachinePool): Finding | undefined {
  const { name, spec, config } = pool;
  const { apiVersion, kind } = spec.machineConfigRef ?? {};
  const driver = driverOf(kind);
  if (!driver || (apiVersion || CONFIG_API) !== CONFIG_API) {
    const hint = `Leave it out with "pools". Drover changes images for ${DRIVER_TITLES.join(', ')}.`;
    return blocker(
      'UNSUPPORTED_DRIVER',
      `Pool ${name} is built from a ${kind}, whose image Drover cannot change.`,
      hint,
    );
  }
  if (!config) return configMissing(pool);
  if (driver.title === 'vSphere' && (config.fields.creationType || 'legacy') === 'legacy') {
    const message = `Pool ${name} has the creation type "legacy", which boots boot2dockerUrl and ignores any template.`;
    return blocker('IMAGE_IGNORED', message, 'Give it the creation type template, vm or library in Rancher first.');
  }
  if (driver.field(config.fields) === 'diskInfo' && !imageOf(driver, config.fields))
    return blocker(
      'IMAGE_IGNORED',
      `No disk of pool ${name} is made from an image.`,
      'Give it an image volume in Rancher first.',
    );
  return undefined;
}

/** One image cannot suit pools that differ in driver, operating system or AWS region. */
function mixedPools({ targets }: ImageSwap): Finding | undefined {
  const traits: [string, (pool: MachinePool) => string | undefined][] = [
    ['drivers', ({ config }) => driverOf(config?.kind)?.title],
    ['operating systems', ({ spec }) => spec.machineOS || 'linux'],
    [
      'regions, and an AMI exists in one only',
      ({ config }) => (config?.kind === 'Amazonec2Config' ? config.fields.region : ''),
    ],
  ];
  for (const [what, traitOf] of traits) {
    const values = [...new Set(targets.map(traitOf))];
    const sides = values.map((value) => `${value} (${namesOf(targets.filter((pool) => traitOf(pool) === value))})`);
    if (values.length > 1)
      return blocker(
        'MIXED_POOLS',
        `The pools have different ${what}: ${sides.join('; ')}.`,
        'Submit one intent for each, naming its "pools".',
      );
  }
  return undefined;
}

function wrongImage({ name, config }: MachinePool, image: string): Finding | undefined {
  const driver = driverOf(config?.kind);
  if (!config || !driver) return undefined;
  const field = driver.field(config.fields);
  const refuse = (fault: string, form: string): Finding =>
    blocker(
      'WRONG_IMAGE',
      `${shown(image)} ${fault}, and pool ${name} is on ${driver.title}.`,
      `Give ${form}. It now has ${shown(imageOf(driver, config.fields))}.`,
    );
  if (field === 'ami')
    return AMI.test(image) ? undefined : refuse('is not an AMI id', `the id of an AMI in ${config.fields.region}`);
  if (AMI.test(image))
    return refuse('is an AMI id', field === 'cloneFrom' ? "a template's name or path" : `a value for ${field}`);
  if (field === 'imageId' && !UUID.test(image))
    return refuse('is not an image id', "the image's id, since the pool sets imageId");
  if (config.fields.creationType === 'library' && image.startsWith('/'))
    return refuse(
      'is an inventory path',
      `the name of an item in the content library ${shown(config.fields.contentLibrary ?? '')}`,
    );
  return undefined;
}

/** The reason why nothing can be planned, if there is one. */
export function refusalOf(swap: ImageSwap): Finding | undefined {
  const first = (check: (pool: MachinePool) => Finding | undefined): Finding | undefined =>
    swap.targets.map(check).find(Boolean);
  const general = wrongIntent(swap) ?? first(wrongPool);
  // A revert gives each pool what it had.
  if (general ?? swap.goal.pinned) return general;
  return mixedPools(swap) ?? first((pool) => wrongImage(pool, swap.wanted(pool).image));
}

/** `parkedByOther` says that the pool is parked, and not by this upgrade. */
export function pausedPool({ name, spec, deployment }: MachinePool, parkedByOther: boolean): Finding | undefined {
  if (spec.paused) {
    const message = `Pool ${name} is paused, so Rancher replaces none of its machines.`;
    return blocker('POOL_PAUSED', message, 'Take "paused" off the pool, or leave it out with "pools".');
  }
  if (!deployment || !parkedByOther || annotationOf(deployment, PAUSED) === OURS) return undefined;
  const message = `Someone has paused MachineDeployment ${deployment.metadata.name} of pool ${name}.`;
  return blocker('POOL_PAUSED', message, `Find out why, and remove its annotation ${PAUSED}.`);
}

/** What stands in the way of changing this pool now. */
export function obstaclesOf(swap: ImageSwap, pool: MachinePool): Finding[] {
  const outsiders = swap.route(pool) === 'clone' && swap.group(pool)[0] === pool ? swap.outsiders(pool) : [];
  return [
    pausedPool(pool, pool.parked && !swap.holds(pool)),
    outsiders.length > 0
      ? blocker(
          'SPLITS_SHARED_CONFIG',
          `Machine config ${pool.config?.metadata.name} serves ${namesOf(swap.group(pool))} and also ${namesOf(outsiders)}, which the intent leaves out. Drover would copy it, and change only the copy.`,
          `Add ${namesOf(outsiders)} to "pools", or accept SPLITS_SHARED_CONFIG.`,
        )
      : undefined,
  ].filter((finding) => finding !== undefined);
}
