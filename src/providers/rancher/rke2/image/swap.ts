import { z } from 'zod';
import type { ChangeOf } from '../../../../contract/changes.js';
import { sha256 } from '../../../../platform/json.js';
import type { MoveOf, PlanInputs, StepInputs } from '../../../kit/strategy.js';
import type { ApiWrite } from '../../client/writes.js';
import { type Machine, type MachinePool, type Rke2Snapshot, refKey } from '../snapshot.js';
import { configuredImage } from '../view.js';
import type { CloneWrite } from './clone.js';
import { type PoolHolds, type Source, sourceSchema } from './holds.js';
import type { notesSchema } from './notes.js';
import { imageOfMachine, isCurrent, living, templateImage } from './pool-state.js';

/** Only a revert has a pin, which takes each pool back to its own image. */
export const pinnedSchema = z.object({ back: z.record(z.string(), sourceSchema) }).nullish();

export interface ImageTypes {
  change: ChangeOf<'image'>;
  snapshot: Rke2Snapshot;
  write: ApiWrite | CloneWrite;
  data: unknown;
  notes: z.infer<typeof notesSchema>;
  held: Map<string, PoolHolds>;
  pinned: z.infer<typeof pinnedSchema>;
}

export type ImageMove = MoveOf<ImageTypes>;

/** A swap with a step in flight. */
export type ActiveSwap = ImageSwap<StepInputs<ImageTypes>>;

/** How a pool's machine config comes to name the wanted image. */
type ConfigRoute = 'none' | 'edit' | 'clone' | 'repoint';

/** Compares an image change with one snapshot, and with what the upgrade has done so far. */
export class ImageSwap<Inputs extends PlanInputs<ImageTypes> = PlanInputs<ImageTypes>> {
  readonly goal: PlanInputs<ImageTypes>['goal'];
  readonly snapshot: Rke2Snapshot;
  /** The pools that the intent covers. */
  readonly targets: MachinePool[];

  constructor(readonly inputs: Inputs) {
    this.goal = inputs.goal;
    this.snapshot = inputs.snapshot;
    this.targets = this.snapshot.pools.filter(({ name }) => this.goal.pools?.includes(name) ?? true);
  }

  pool(name: string | undefined): MachinePool | undefined {
    return this.snapshot.pools.find((pool) => pool.name === name);
  }

  wanted({ name }: MachinePool): Source {
    const back = Object.entries(this.goal.pinned?.back ?? {});
    return back.find(([pool]) => pool === name)?.[1] ?? { image: this.goal.change.image ?? '' };
  }

  holdsOn({ name }: MachinePool): PoolHolds {
    return this.inputs.held.get(name) ?? {};
  }

  holds(pool: MachinePool): boolean {
    return this.holdsOn(pool).parked !== undefined;
  }

  /** In a pool that Drover holds, every Machine that Cluster API would replace counts, so that none goes ungated. */
  isOutdated(pool: MachinePool, machine: Machine): boolean {
    const { image } = this.wanted(pool);
    const differs = imageOfMachine(pool, machine, this.snapshot) !== image;
    if (templateImage(pool, this.snapshot) !== image) return differs;
    return !isCurrent(pool, machine) && (differs || this.holds(pool));
  }

  outdated(pool: MachinePool): Machine[] {
    return living(pool).filter((machine) => this.isOutdated(pool, machine));
  }

  /** The pools that change with this one, itself included, since they have one machine config. */
  group(pool: MachinePool): MachinePool[] {
    return this.sharers(pool).filter(
      (other) => this.targets.includes(other) && this.wanted(other).image === this.wanted(pool).image,
    );
  }

  /** The pools that have its machine config and must not change. */
  outsiders(pool: MachinePool): MachinePool[] {
    const group = this.group(pool);
    return this.sharers(pool).filter((other) => !group.includes(other));
  }

  route(pool: MachinePool, { image, config } = this.wanted(pool)): ConfigRoute {
    if (configuredImage(pool) === image) return 'none';
    const former = this.snapshot.pools.find((other) => config && other.config?.metadata.name === config);
    if (former && configuredImage(former) === image) return 'repoint';
    return this.outsiders(pool).length > 0 ? 'clone' : 'edit';
  }

  /** The plan shows this name, so it is a hash and not random. Any edit or roll since an earlier copy changes it. */
  cloneName(pool: MachinePool): string {
    const [first = pool] = this.group(pool).sort((a, b) => a.name.localeCompare(b.name));
    const { uid, generation } = pool.config?.metadata ?? {};
    const sets = first.sets.map(({ metadata }) => metadata.uid).sort();
    const hash = sha256(JSON.stringify([uid, generation, sets, this.wanted(pool).image]));
    return `nc-${this.snapshot.name}-${first.name}-${hash.slice(0, 5)}`;
  }

  private sharers({ spec }: MachinePool): MachinePool[] {
    return this.snapshot.pools.filter((other) => refKey(other.spec.machineConfigRef) === refKey(spec.machineConfigRef));
  }
}
