import { SimKubernetes } from '../kubernetes/cluster.js';
import { SECOND } from '../timeline.js';
import { hex, type World } from '../world.js';
import { reconcileDeployment } from './capi/deployment.js';
import { SimMachines } from './capi/machines.js';
import { reconcileSet } from './capi/set.js';
import { clusterObject, controlPlaneObject, createConfigs, customMachines } from './first-objects.js';
import { generate } from './generate.js';
import type { SimPlanner } from './in-place/index.js';
import {
  CLUSTER_LABEL,
  type ClusterObject,
  CONFIG_API,
  type ConfigObject,
  type ControlPlaneObject,
  type DeploymentObject,
  type MachineObject,
  POOL_LABEL,
  type PoolObject,
  type SetObject,
} from './objects.js';
import type { RancherSite } from './site.js';
import { bootedImage, type RancherSpec } from './spec.js';
import { type KubeObject, type ObjectStore, resourceOf } from './store.js';

/** A cluster that Rancher provisioned, with the controllers that act on it. */
export class SimRancherCluster {
  readonly name: string;
  readonly id: string;
  readonly namespace: string;
  readonly world: World;
  readonly store: ObjectStore;
  readonly kube: SimKubernetes;
  readonly object: ClusterObject;
  readonly controlPlane: ControlPlaneObject;
  readonly lifecycle: SimMachines;
  readonly planner: SimPlanner;
  /** The images that exist. A VM from any other fails to be created. Undefined: all exist. */
  images: Set<string> | undefined;
  readonly badImages = new Map<string, 'never-joins' | 'never-ready'>();
  /** From a change of the Cluster or a machine config to the objects that Rancher makes of them. */
  propagationMs = 2 * SECOND;
  /** Cluster API 1.7 has no Paused condition. */
  reportsPaused = true;
  /** Cluster API 1.10 keeps them, and 1.13 does not. */
  keepsEmptySets = false;
  /** Whether Rancher's regeneration of a MachineDeployment keeps the annotations of others. */
  keepsForeignAnnotations = true;
  /** True while it is being set up: machines then join at once. */
  founding = true;
  private readonly due = new Set<string>();

  constructor(
    spec: RancherSpec,
    readonly site: RancherSite,
  ) {
    ({ world: this.world, store: this.store } = site);
    this.name = spec.name;
    this.id = spec.id ?? `c-m-${hex(this.world, 8)}`;
    this.namespace = spec.namespace ?? 'fleet-default';
    this.kube = new SimKubernetes(this.name, this.world);
    const configs = createConfigs(spec, this);
    this.images = spec.images && new Set([...spec.images, ...[...configs.values()].map(bootedImage)]);
    this.object = this.store.create(clusterObject(spec, this, configs));
    this.controlPlane = this.store.create(controlPlaneObject(this));
    this.lifecycle = new SimMachines(this);
    this.planner = site.inPlace.plannerFor(this);
    generate(this);
    for (const machine of customMachines(spec, this)) this.lifecycle.create(machine);
    this.runClusterApi();
    this.runClusterApi();
    this.founding = false;
    this.planner.reconcile();
    if (spec.apps !== false) this.kube.deployUsualApps();
    this.kube.onChange = () => this.poke();
  }

  get pools(): PoolObject[] {
    return this.object.spec.rkeConfig.machinePools ?? [];
  }

  pool(name: string): PoolObject {
    const pool = this.pools.find((one) => one.name === name);
    if (!pool) throw new Error(`${this.name} has no pool ${name}.`);
    return pool;
  }

  /** Oldest first. */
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

  /** What its VMs really booted. */
  bootedImages(pool?: string): string[] {
    return this.machines(pool).map((machine) => this.lifecycle.imageOf(machine));
  }

  /** Another writer, such as the UI or Terraform, changes the Cluster. */
  edit(change: (spec: ClusterObject['spec']) => unknown): void {
    this.store.update(this.object, ({ spec }) => change(spec));
  }

  /** Another writer changes a pool's machine config. */
  editConfig(pool: string, fields: Record<string, unknown>): void {
    const config = this.config(pool);
    if (config) this.store.update(config, () => Object.assign(config, fields));
  }

  uses({ kind, metadata }: KubeObject): boolean {
    return this.pools.some(({ machineConfigRef: ref }) => ref.kind === kind && ref.name === metadata.name);
  }

  /** One of its objects has changed. */
  notice(object: KubeObject): void {
    if (object === this.object || object.apiVersion === CONFIG_API)
      this.soon('generate', this.propagationMs, () => generate(this));
    this.poke();
  }

  /** Has every controller, the planner included, look again in a moment. */
  poke(): void {
    this.soon('reconcile', SECOND, () => {
      this.runClusterApi();
      this.planner.reconcile();
    });
  }

  private runClusterApi(): void {
    for (const deployment of this.deployments()) reconcileDeployment(this, deployment);
    for (const set of this.sets()) reconcileSet(this, set);
    this.lifecycle.reconcile();
  }

  private soon(job: string, delayMs: number, run: () => void): void {
    if (this.due.has(job)) return;
    this.due.add(job);
    this.world.timeline.after(delayMs, () => {
      this.due.delete(job);
      run();
    });
  }

  private own<Stored extends KubeObject>(resource: string): Stored[] {
    return this.store.list<Stored>(resource).filter(({ metadata }) => metadata.labels?.[CLUSTER_LABEL] === this.name);
  }
}
