import { parseJson } from '../platform/json.js';
import { type Effect, edit, notKnown, type Review, type Setting, single, UNGATED } from './effect.js';
import type { Resource } from './plan-file.js';
import type { KeptPool } from './pool-list.js';
import { at, differs, holdsUnknown, itemsOf, keysOf, listed, spell, textOf } from './values.js';

/** Names the attributes of each driver's block that can hold the image. The first one that is set counts. */
const IMAGE_ATTRIBUTES: Record<string, string[]> = {
  vsphere_config: ['clone_from'],
  amazonec2_config: ['ami'],
  azure_config: ['image'],
  digitalocean_config: ['image'],
  linode_config: ['image'],
  google_config: ['machine_image'],
  nutanix_config: ['vm_image'],
  openstack_config: ['image_id', 'image_name'],
  harvester_config: ['disk_info', 'image_name'],
};

type Outcome = Pick<Review, 'address' | 'effects' | 'settings'>;

/** Harvester keeps its disks as JSON in a string, and boots the first in the boot order that has an image. */
export function bootImageOf(diskInfo: unknown): string | undefined {
  const order = (disk: unknown): number => Number(at(disk, 'bootOrder')) || Number.MAX_SAFE_INTEGER;
  const disks = itemsOf(at(parseJson(textOf(diskInfo) ?? ''), 'disks')).filter((disk) => at(disk, 'imageName'));
  return textOf(at(disks.sort((one, other) => order(one) - order(other))[0], 'imageName'));
}

const isEdited = ({ action }: Resource): boolean => action === 'update' || action === 'replace';

const replacing = (pools: string[]): Pick<Effect, 'code' | 'outcome' | 'pools'> => ({
  code: 'TF_ROLLS_NODES',
  outcome: (where) => `Rancher would replace every machine of ${where}, ${UNGATED}.`,
  pools,
});

/** Rancher replaces a pool's machines when any field of the driver differs. The config's name plays no part. */
export function compareConfigs(old: Resource, next: Resource, pool?: string): Outcome {
  const pools = pool ? [pool] : [];
  const outcome: Outcome = { address: next.address, effects: [], settings: [] };
  const secrets = new Set([...old.secrets, ...next.secrets]);
  const others: string[][] = [];
  for (const block of keysOf(old.before, next.after).filter((key) => key.endsWith('_config'))) {
    const [before, after] = [at(old.before, block, 0), at(next.after, block, 0)];
    const imageKey = IMAGE_ATTRIBUTES[block]?.find((key) => at(before, key) || at(after, key));
    for (const key of keysOf(before, after)) {
      const values = [at(before, key), at(after, key)];
      const [from, to] = key === 'disk_info' ? values.map(bootImageOf) : values;
      const changes = differs(values[0], values[1]);
      if (holdsUnknown(values[1])) outcome.effects.push(notKnown(key, pools));
      else if (key === imageKey) {
        const path = [block, 0, key];
        const setting: Setting = { ...single('image', from, to, pool), ignore: [spell(path)] };
        outcome.settings.push(setting);
        const shown = values.some((value) => secrets.has(value)) ? values : [from, to];
        const parts = edit({ ...next, secrets }, path, shown, { type: 'image', image: to });
        if (differs(from, to)) outcome.effects.push({ ...replacing(pools), ...parts, setting });
        else if (changes) others.push([block, key]);
      } else if (changes) others.push([block, key]);
    }
  }
  if (others.length > 0)
    outcome.effects.push({
      ...replacing(pools),
      does: `changes ${listed(others.map(([, key = '']) => key))}`,
      hint: 'Drover cannot make this change. Add a pool with the new settings, and remove the old one once it is empty.',
      ignore: others.map(([block = '', key = '']) => spell([block, 0, key])),
    });
  if (old !== next) for (const effect of outcome.effects) effect.ignore = undefined;
  return outcome;
}

/** Finds the machine configs of a plan by name or by address. */
export class MachineConfigs {
  private readonly byName = new Map<string, Resource>();
  private readonly byAddress = new Map<string, Resource>();
  private readonly used = new Set<Resource>();

  constructor(private readonly all: Resource[]) {
    for (const config of all) {
      const name = textOf(at(config.before, 'name'));
      if (name) this.byName.set(name, config);
      if (config.after) this.byAddress.set(config.address, config);
    }
  }

  /** Lists the edited configs that no pool has been found to use. */
  unused(): Resource[] {
    return this.all.filter((config) => isEdited(config) && !this.used.has(config));
  }

  /** Notes which configs the cluster's pools use, and returns those that the apply edits. */
  editedFor(pools: unknown[]): Resource[] {
    const configs = pools.flatMap((pool) => this.named(at(pool, 'machine_config', 0, 'name')) ?? []);
    for (const config of configs) this.used.add(config);
    return [...new Set(configs)].filter(isEdited);
  }

  compare(cluster: Resource, { name, path, before, after }: KeptPool): Outcome[] {
    const [from, to] = [before, after].map((pool) => textOf(at(pool, 'machine_config', 0, 'name')));
    const old = this.named(from);
    const setting = single('machine config', from, to, name);
    const own = { address: cluster.address, effects: [], settings: to && cluster.action === 'update' ? [setting] : [] };
    if (from === to) return old && isEdited(old) ? [own, compareConfigs(old, old, name)] : [own];
    const next = to ? this.named(to) : old?.action === 'replace' ? old : this.onlyNewOne(cluster, path);
    if (old && next) {
      const outcome = compareConfigs(old, next, name);
      const pools = itemsOf(at(cluster.after, ...path.slice(0, -1)));
      if (pools.some((pool) => at(pool, 'machine_config', 0, 'name') === from))
        for (const effect of outcome.effects) effect.accept = ['SPLITS_SHARED_CONFIG'];
      return [own, outcome];
    }
    if (!to) return [{ ...own, effects: [notKnown('machine_config.name', [name])] }];
    const { does } = edit(cluster, ['machine_config.name'], [from, to]);
    const hint = 'The plan does not hold both configs. Only if all their fields are equal is no machine replaced.';
    return [{ ...own, effects: [{ ...replacing([name]), does, hint, setting }] }];
  }

  private named(name: unknown): Resource | undefined {
    return this.byName.get(textOf(name) ?? '');
  }

  /** A config that is yet to be made has no name, so only the source says which one a pool gets. */
  private onlyNewOne({ expressions, prefix }: Resource, path: KeptPool['path']): Resource | undefined {
    const references = itemsOf(at(expressions, ...path, 'machine_config', 0, 'name', 'references')).map(
      (reference) => prefix + String(reference),
    );
    const [config, another] = [...this.byAddress.values()].filter(
      ({ address, action }) =>
        action === 'create' && (references.includes(address) || references[0] === address.replace(/\[[^[]*\]$/, '')),
    );
    return another ? undefined : config;
  }
}
