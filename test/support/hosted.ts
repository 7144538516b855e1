import { ADMIN, World } from './world.js';

export { FIRST_AMI, SECOND_AMI } from '../../src/simulator/rancher/hosted/spec.js';
import { builtInClusters } from '../../src/simulator/rancher/hosted/spec.js';

export const ACCEPT = ['UNMANAGED_NODE_GROUPS'];
export const template = (launchTemplateVersion) => ({ type: 'image', launchTemplateVersion });
export const ami = (image) => ({ type: 'image', image });

/**
 * Builds a world with one hosted cluster: a built-in one by its name, or one from a spec.
 * `world.patches` holds every body that was sent to it, and `world.intercept` runs before each is served.
 */
export function hostedWorld(spec, options = {}) {
  const world = new World({ fleet: false, ...options });
  const whole =
    typeof spec === 'string' ? builtInClusters().find(({ name }) => name === spec) : { name: 'shop', ...spec };
  world.cluster = world.sim.rancher.hosted.add(whole);
  world.cloud = world.cluster.cloud;
  // Reconciling only every 20 s keeps the test of a long roll fast.
  world.lagMs = 20_000;
  world.patches = [];
  world.intercept = (_patch, serve) => serve();
  world.sim.fault = (request, serve) => {
    if (request.method !== 'PATCH') return serve();
    const patch = JSON.parse(request.body);
    world.patches.push(patch);
    return world.intercept(patch, serve);
  };
  world.intent = (change, rest = {}) => ({ cluster: whole.name, change, ...rest });
  return world;
}

/** Lists what each write put into the config. Refreshes are left out. */
export const configWrites = ({ patches }) => patches.flatMap(({ spec }) => Object.values(spec ?? {}));
export const rolls = ({ record }) => record.disruptions.map(({ node }) => node);
export const blockers = ({ findings }) => findings.filter(({ severity }) => severity === 'blocker');
export const codes = (findings) => findings.map(({ code }) => code);
export const listed = ({ core, cluster }) => core.clusters.resolve(cluster.id, ADMIN);
export const holds = async (world) => (await world.core.repository.lockHolder(await listed(world)))?.holds ?? [];
/** Runs `act` once, this long after the operator has started its first operation. */
export const inMidRoll = (world, ms, act) => {
  world.cloud.onStart = () => {
    world.cloud.onStart = undefined;
    world.sim.timeline.after(ms, act);
  };
};
export const kubelets = ({ cloud }) => [
  ...new Set([...cloud.kube.nodes.values()].map(({ nodeInfo }) => nodeInfo.kubeletVersion)),
];
export const amisOf = ({ cloud }, group) => [
  ...new Set(cloud.group(group).nodes.map(({ metadata }) => metadata.labels['eks.amazonaws.com/nodegroup-image'])),
];
