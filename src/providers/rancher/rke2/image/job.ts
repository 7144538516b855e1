import type { ChangeOf } from '../../../../contract/changes.js';
import { sha256 } from '../../../../platform/json.js';
import type { Goal, History } from '../../../port/index.js';
import { type Machine, type MachinePool, type Rke2Snapshot, refKey } from '../snapshot.js';
import { configuredImage } from '../view.js';
import { holdOn, type Source } from './holds.js';
import { imageOfMachine, isCurrent, living, templateImage } from './pool-state.js';

export type ImageGoal = Goal & { change: ChangeOf<'image'> };

/** A revert takes each pool back to its own image. */
export interface Pinned {
  back: Record<string, Source>;
}

/** How a pool's machine config comes to name the wanted image. */
export type ConfigRoute = 'none' | 'edit' | 'clone' | 'repoint';

/** A goal, set against one reading and what the upgrade has done so far. */
export class Job<Context extends History = History> {
  /** The pools that the intent covers. */
  readonly targets: MachinePool[];

  constructor(
    readonly goal: ImageGoal,
    readonly snapshot: Rke2Snapshot,
    readonly context: Context,
  ) {
    this.targets = snapshot.pools.filter(({ name }) => goal.pools?.includes(name) ?? true);
  }

  get isRevert(): boolean {
    return this.goal.pinned !== undefined && this.goal.pinned !== null;
  }

  pool(name: string | undefined): MachinePool | undefined {
    return this.snapshot.pools.find((pool) => pool.name === name);
  }

  wanted({ name }: MachinePool): Source {
    const back = Object.entries((this.goal.pinned as Pinned | undefined)?.back ?? {});
    return back.find(([pool]) => pool === name)?.[1] ?? { image: this.goal.change.image ?? '' };
  }

  holds({ name }: MachinePool): boolean {
    return holdOn(this.context.holds, 'parked', name) !== undefined;
  }

  /** Once a pool is ours, whatever Cluster API would replace has to pass the gate. */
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

  /** Known at planning, for the user's source. Any edit or roll since an earlier copy gives another name. */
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
