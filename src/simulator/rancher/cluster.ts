import { SECOND } from '../timeline.js';
import { reconcileDeployment } from './capi/deployment.js';
import { SimMachines } from './capi/machines.js';
import { reconcileSet } from './capi/set.js';
import { ClusterState } from './cluster-state.js';
import { clusterObject, controlPlaneObject, createConfigs, customMachines } from './first-objects.js';
import { generate } from './generate.js';
import { SimPlanner } from './in-place/planner.js';
import { type ClusterObject, CONFIG_API, type ControlPlaneObject } from './objects.js';
import { bootedImage, type RancherSpec } from './spec.js';
import type { KubeObject } from './store.js';

/** Runs the controllers that act on one cluster that Rancher provisioned. */
export class SimRancherCluster extends ClusterState {
  readonly object: ClusterObject;
  readonly controlPlane: ControlPlaneObject;
  readonly lifecycle: SimMachines;
  readonly planner: SimPlanner;
  private readonly due = new Set<string>();

  constructor(spec: RancherSpec, site: ClusterState['site']) {
    super(spec, site);
    const configs = createConfigs(spec, this);
    this.images = spec.images && new Set([...spec.images, ...[...configs.values()].map(bootedImage)]);
    this.object = this.store.create(clusterObject(spec, this, configs));
    this.controlPlane = this.store.create(controlPlaneObject(this));
    this.lifecycle = new SimMachines(this);
    this.planner = new SimPlanner(this);
    generate(this);
    for (const machine of customMachines(spec, this)) this.lifecycle.create(machine);
    this.runClusterApi();
    this.runClusterApi();
    this.founding = false;
    this.planner.reconcile();
    if (spec.apps !== false) this.kube.deployUsualApps();
    this.kube.onChange = () => this.poke();
  }

  /** Lists the images that the VMs really booted. */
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

  /** The site calls this after each change to one of the cluster's objects. */
  notice(object: KubeObject): void {
    if (object === this.object || object.apiVersion === CONFIG_API)
      this.soon('generate', this.propagationMs, () => generate(this));
    this.poke();
  }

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
}
