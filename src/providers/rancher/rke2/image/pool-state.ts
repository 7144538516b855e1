// Facts about a pool and its machines that do not depend on the goal.
import { builtImage, type Machine, type MachinePool, type Rke2Snapshot } from '../snapshot.js';
import {
  annotationOf,
  conditionOf,
  OURS,
  PAUSED,
  PRE_DRAIN_HOOK,
  type RollingUpdate,
  SET_LABEL,
  type WireSet,
} from '../../client/wire.js';

export const DELETE_NEXT = 'cluster.x-k8s.io/delete-machine';

type Owner = Pick<WireSet, 'spec'> | undefined;

const templateRef = (owner: Owner): { kind?: string; name?: string } | undefined =>
  owner?.spec.template?.spec?.infrastructureRef;

export const templateOf = ({ deployment }: MachinePool): string | undefined => templateRef(deployment)?.name;

/** The image that the pool's next machine would get. */
export const templateImage = (pool: MachinePool, snapshot: Rke2Snapshot): string | undefined =>
  builtImage(snapshot, templateRef(pool.deployment));

export const setOf = ({ sets }: MachinePool, { object }: Machine): WireSet | undefined =>
  sets.find(({ metadata }) => metadata.name === object.metadata.labels?.[SET_LABEL]);

/** An infrastructure machine appears a moment after its Machine. */
export const imageOfMachine = (pool: MachinePool, machine: Machine, snapshot: Rke2Snapshot): string | undefined =>
  machine.image ?? builtImage(snapshot, templateRef(setOf(pool, machine)));

/** Whether a Machine has the pool's present template. Cluster API replaces those that do not. */
export const isCurrent = (pool: MachinePool, machine: Machine): boolean =>
  templateRef(setOf(pool, machine))?.name === templateOf(pool);

export const living = ({ machines }: MachinePool): Machine[] => machines.filter(({ deleting }) => !deleting);

const replicasIn = (sets: WireSet[]): number => sets.reduce((sum, { spec }) => sum + (spec.replicas ?? 0), 0);

/** How many machines its MachineSets are to have: of the present template, and in all. */
export const ordered = (pool: MachinePool): { current: number; all: number } => ({
  current: replicasIn(pool.sets.filter((set) => templateRef(set)?.name === templateOf(pool))),
  all: replicasIn(pool.sets),
});

export const sizeOf = ({ deployment }: MachinePool): number => deployment?.spec.replicas ?? 0;

export const isPausedByUs = (object: Pick<WireSet, 'metadata'>): boolean => annotationOf(object, PAUSED) === OURS;

export const isRolling = (pool: MachinePool): boolean =>
  !pool.parked && !pool.spec.paused && ordered(pool).all > ordered(pool).current;

export const isHooked = ({ object }: Machine): boolean => annotationOf(object, PRE_DRAIN_HOOK) !== undefined;

export const isChosen = ({ object }: Machine): boolean => annotationOf(object, DELETE_NEXT) === OURS;

/** Whether Drover's hook keeps a Machine from being deleted. The hook does not hold a Machine that never had a Node. */
export const isHeld = (machine: Machine): boolean =>
  machine.deleting && isHooked(machine) && machine.object.status?.nodeRef !== undefined;

/** Cluster API defaults to maxSurge 1 and maxUnavailable 0. */
export const surgesByOne = (limits: RollingUpdate | null | undefined): boolean =>
  (limits?.maxSurge ?? 1) === 1 && (limits?.maxUnavailable ?? 0) === 0;

export const deploymentLimits = ({ deployment }: MachinePool): RollingUpdate | undefined =>
  (deployment?.spec.rollout?.strategy ?? deployment?.spec.strategy)?.rollingUpdate;

/** Whether the controller says that it has stopped. An old Cluster API does not say, which gives undefined. */
export function reportsPaused({ deployment }: MachinePool): boolean | undefined {
  const paused = conditionOf(deployment?.status?.v1beta2?.conditions ?? deployment?.status?.conditions, 'Paused');
  return paused && paused.status === 'True';
}
