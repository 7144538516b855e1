import { type NodeSpec, SimKubernetes, type SimNode } from '../kubernetes/cluster.js';
import { SECOND } from '../timeline.js';
import { hex, type World } from '../world.js';
import type { PlannerSwitches } from './in-place/switches.js';
import {
  CLUSTER_LABEL,
  type ClusterObject,
  CONFIG_API,
  type ConfigObject,
  type ControlPlaneObject,
  type DeploymentObject,
  type MachineObject,
  type MachineTemplate,
  POOL_LABEL,
  type PoolObject,
  type SetObject,
} from './objects.js';
import type { RancherServer } from './server.js';
import type { RancherSpec } from './spec.js';
import { type KubeObject, type ObjectStore, resourceOf } from './store.js';

type ImageFate = 'never-joins' | 'never-ready';

interface Lifecycle {
  nodeOf(machine: MachineObject): SimNode | undefined;
  isAvailable(machine: MachineObject): boolean;
  create(template: MachineTemplate): MachineObject;
  applyTemplate(machine: MachineObject, template: MachineTemplate): void;
  delete(machine: MachineObject): void;
}

interface Planner extends PlannerSwitches {
  mayJoin(machine: MachineObject): boolean;
  join(machine: MachineObject): Pick<NodeSpec, 'kubeletVersion' | 'labels' | 'annotations' | 'taints'>;
}

/** Holds the objects and switches of one provisioned cluster, which its controllers share. */
export abstract class ClusterState {
  readonly name: string;
  readonly id: string;
  readonly namespace: string;
  readonly world: World;
  readonly store: ObjectStore;
  readonly kube: SimKubernetes;
  abstract readonly object: ClusterObject;
  abstract readonly controlPlane: ControlPlaneObject;
  abstract readonly lifecycle: Lifecycle;
  abstract readonly planner: Planner;
  /** A VM can be created only from these images. If this is undefined, every image exists. */
  images: Set<string> | undefined;
  readonly badImages = new Map<string, ImageFate>();
  /** Every image but these is bad. */
  otherImages: { than: string[]; fate: ImageFate } | undefined;
  /** Rancher takes this long to generate its objects after a change of the Cluster or a machine config. */
  propagationMs = 2 * SECOND;
  /** Cluster API 1.7 has no Paused condition. */
  reportsPaused = true;
  /** Cluster API 1.10 keeps empty MachineSets, and 1.13 does not. */
  keepsEmptySets = false;
  /** If this is set, Rancher keeps the annotations of others when it regenerates a MachineDeployment. */
  keepsForeignAnnotations = true;
  /** While the cluster is being set up, machines join at once. */
  founding = true;

  constructor(
    spec: RancherSpec,
    readonly site: RancherServer & { inPlace: { releases: string[] } },
  ) {
    ({ world: this.world, store: this.store } = site);
    this.name = spec.name;
    this.id = spec.id ?? `c-m-${hex(this.world, 8)}`;
    this.namespace = spec.namespace ?? 'fleet-default';
    this.kube = new SimKubernetes(this.name, this.world);
  }

  /** Has every controller, the planner included, reconcile in a moment. */
  abstract poke(): void;

  fateOf(image: string): ImageFate | undefined {
    return this.badImages.get(image) ?? (this.otherImages?.than.includes(image) ? undefined : this.otherImages?.fate);
  }

  get pools(): PoolObject[] {
    return this.object.spec.rkeConfig.machinePools ?? [];
  }

  pool(name: string): PoolObject {
    const pool = this.pools.find((one) => one.name === name);
    if (!pool) throw new Error(`${this.name} has no pool ${name}.`);
    return pool;
  }

  /** The oldest Machine comes first. */
  machines(pool?: string): MachineObject[] {
    const all = this.own<MachineObject>('machines.cluster.x-k8s.io');
    return all.filter(({ metadata }) => pool === undefined || metadata.labels?.[POOL_LABEL] === pool);
  }

  sets(): SetObject[] {
    return this.own('machinesets.cluster.x-k8s.io');
  }

  deployments(): DeploymentObject[] {
    return this.own('machinedeployments.cluster.x-k8s.io');
  }

  deployment(pool: string): DeploymentObject | undefined {
    return this.deployments().find(({ spec }) => spec.template.metadata.labels[POOL_LABEL] === pool);
  }

  config(pool: string): ConfigObject | undefined {
    const { kind, name } = this.pool(pool).machineConfigRef;
    return this.store.get(resourceOf({ apiVersion: CONFIG_API, kind }), this.namespace, name);
  }

  planSecret({ spec }: MachineObject): KubeObject | undefined {
    return this.store.get('secrets', this.namespace, `${spec.bootstrap.configRef.name}-machine-plan`);
  }

  private own<Stored extends KubeObject>(resource: string): Stored[] {
    return this.store.list<Stored>(resource).filter(({ metadata }) => metadata.labels?.[CLUSTER_LABEL] === this.name);
  }
}
