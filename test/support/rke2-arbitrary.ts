import fc from 'fast-check';
import { SERVER } from './rke2.js';

const someOf = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const oneOf = fc.constantFrom;
const unknown = fc.jsonValue({ maxDepth: 2 }).map((value) => JSON.parse(JSON.stringify(value)));

const poolFields = someOf({
  labels: oneOf(null, {}, { tier: 'web' }, { 'example.com/a~b': '' }),
  taints: oneOf(null, [], [{ key: 'web', value: 'only', effect: 'PreferNoSchedule' }]),
  rollingUpdate: oneOf(
    null,
    {},
    { maxSurge: 1 },
    { maxUnavailable: 1 },
    { maxSurge: '50%', maxUnavailable: 0 },
    { maxSurge: 0, maxUnavailable: 2 },
  ),
  drainBeforeDelete: fc.boolean(),
  paused: oneOf(false),
  machineDeploymentAnnotations: oneOf(null, {}, { 'example.com/team': 'shop' }),
  dynamicSchemaSpec: oneOf('{"resourceFields":{}}', null),
  futureField: unknown,
});

const drainOptions = someOf({
  enabled: fc.boolean(),
  preDrainHooks: oneOf(null, []),
  postDrainHooks: oneOf(null, []),
  timeout: oneOf(0, 120),
});

const rkeConfig = someOf({
  machineGlobalConfig: oneOf(null, {}, { cni: 'cilium', 'tls-san': [] }, { 'kubelet-arg': ['max-pods=57'] }),
  machineSelectorConfig: oneOf(null, [], [{ config: null }], [{ config: { 'protect-kernel-defaults': false } }]),
  upgradeStrategy: someOf({
    workerConcurrency: oneOf('', '0', '10%'),
    controlPlaneDrainOptions: drainOptions,
    workerDrainOptions: drainOptions,
  }),
  chartValues: oneOf(null, { 'rke2-calico': {} }),
  machineSelectorFiles: oneOf(null, []),
  futureSection: unknown,
});

const pool = (name, roles, sizes) =>
  fc.record(
    {
      name: oneOf(name),
      roles: oneOf(roles),
      size: oneOf(...sizes),
      config: oneOf(name, 'shared'),
      fields: poolFields,
      configFields: someOf({ futureField: unknown, tag: oneOf(null, []) }),
    },
    { noNullPrototype: true },
  );

/** Generates pools for `shop(spec)`: `control`, `work` and `batch` in any order, with unknown fields, nulls and empty lists. */
export const clusterSpecs = fc.record({
  pools: fc
    .tuple(pool('control', SERVER, [1]), pool('work', ['worker'], [1, 2]), pool('batch', ['worker'], [1]))
    .chain((pools) => fc.shuffledSubarray(pools, { minLength: 3 })),
  rkeConfig,
});

/** Another writer rotates the pools just before each of these writes of the client, counted from 0. */
export function reorderPoolsBefore(world, cluster, writes) {
  let count = 0;
  world.sim.fault = (request, serve) => {
    if (request.method === 'PATCH' && request.path.includes('/provisioning.cattle.io/') && writes.includes(count++))
      cluster.edit(({ rkeConfig }) => rkeConfig.machinePools.push(rkeConfig.machinePools.shift()));
    return serve();
  };
}

export const reorderings = fc.subarray([0, 1, 2, 3, 4]);

/** Returns a copy of the Cluster's spec, with its pools by name. */
export function specOf({ object }) {
  const spec = JSON.parse(JSON.stringify(object.spec));
  spec.rkeConfig.machinePools = Object.fromEntries(spec.rkeConfig.machinePools.map((one) => [one.name, one]));
  return spec;
}
