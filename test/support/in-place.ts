import { expect } from '@jest/globals';
import { ADMIN, brokenPromises, World } from './world.js';

export const SERVER = ['etcd', 'control-plane'];
const SMALL = [
  { name: 'control', roles: SERVER },
  { name: 'work', size: 2 },
];
export const flags = (set, more = {}) => ({ type: 'kubelet-args', set, ...more });
export const metadata = (fields) => ({ type: 'node-metadata', ...fields });
export const entry = (list, matchLabels, siblings = {}) => ({
  ...(matchLabels && { machineLabelSelector: { matchLabels } }),
  config: { 'kubelet-arg': list, ...siblings },
});

/** This world holds one RKE2 cluster, `shop`. */
export class Shop extends World {
  constructor({ seed, ...spec } = {}) {
    super({ fleet: false, seed });
    this.cluster = this.sim.rancher.add({ name: 'shop', pools: SMALL, ...spec });
    this.lagMs = 10_000;
    this.planner = this.cluster.planner;
    this.before = structuredClone(this.cluster.object.spec);
  }

  get settings() {
    return this.cluster.object.spec.rkeConfig;
  }

  names(pool) {
    return this.cluster.machines(pool).map(({ metadata }) => metadata.name);
  }

  nodes(pool) {
    return this.names(pool).map((name) => this.cluster.kube.nodes.get(name));
  }

  running(pool) {
    return this.names(pool).map((name) => this.planner.kubeletArgs(name));
  }

  versions() {
    return this.nodes().map(({ nodeInfo }) => nodeInfo.kubeletVersion);
  }

  restarted() {
    return this.record.disruptions.map(({ node }) => node);
  }

  cordoned() {
    return this.nodes().flatMap((node) => (node?.spec.unschedulable ? [node.metadata.name] : []));
  }

  start(change, more) {
    return this.submit({ cluster: 'shop', change, ...more });
  }

  preview(change, more) {
    return this.plan({ cluster: 'shop', change, ...more });
  }

  async blockers(change, more) {
    return (await this.preview(change, more)).findings.filter(({ severity }) => severity === 'blocker');
  }

  async revert(id) {
    return (await this.core.submissions.revert(id, ADMIN)).state.id;
  }

  async holds(id) {
    return (await this.store.load(id)).state.holds;
  }

  /** Runs until the first node is being restarted, then gives the command. */
  async atFirstNode(id, command) {
    await this.runUntil(() => this.restarted().length > 0);
    await this.command(id, command);
    return this.settle(id);
  }

  /** Expects the upgrade to succeed, and to leave Rancher with nothing of Drover's and nothing to do. */
  async finish(id) {
    const upgrade = await this.settle(id);
    expect({ status: upgrade.status, problem: upgrade.problem }).toEqual({ status: 'succeeded', problem: null });
    await this.expectLetGo(id);
    return upgrade;
  }

  async expectLetGo(id) {
    const restarts = this.restarted().length;
    await this.runFor('10m');
    const { object, controlPlane } = this.cluster;
    const machines = this.cluster.machines();
    const secrets = machines.map((machine) => this.cluster.planSecret(machine).metadata);
    const left = [object, controlPlane, machines, secrets, this.nodes().map(({ metadata }) => metadata)];
    expect(JSON.stringify(left)).not.toMatch(/drover|is paused/);
    expect({
      restarted: this.restarted().length,
      holds: await this.holds(id),
      nodesOut: this.cluster.kube.countOut(),
    }).toEqual({ restarted: restarts, holds: [], nodesOut: 0 });
  }

  async make(change, more) {
    return this.finish(await this.start(change, more));
  }

  /** A revert restarts a node for the second time on purpose. */
  broken({ twice = false } = {}) {
    return brokenPromises(this.record).filter((words) => !(twice && words.endsWith('twice')));
  }
}
