import type { Part } from '../../contract/changes.js';
import type { Cluster, Pool } from '../../contract/cluster.js';

type Target = NonNullable<Pool['takes']>[number];

/** The fields and pools that the form shows. The intent holds nothing else. */
export interface Offers {
  /** With no scope to choose, the change is to the whole cluster. */
  scopes: ('' | 'control-plane')[];
  scope: string;
  image: boolean;
  launchTemplate: boolean;
  /** Undefined where the change cannot be narrowed to pools. */
  pools?: Pool[];
  parallel: boolean;
  drains: boolean;
  noDrain: boolean;
  spares: boolean;
}

/** These values of the form decide what else it offers. */
interface Choice {
  type: Part['type'] | 'combined';
  parts: string[];
  scope: string;
  launchTemplateVersion: string;
  pools: string[];
}

const PART_TYPES: Part['type'][] = ['kubernetes-version', 'patch', 'image', 'kubelet-args', 'node-metadata', 'recycle'];

const poolsTaking = ({ pools }: Cluster, target?: Target): Pool[] =>
  pools.filter(({ takes }) => !target || !takes || takes.includes(target));

const canTake = (cluster: Cluster, target: Target): boolean =>
  cluster.pools.length === 0 || poolsTaking(cluster, target).length > 0;

const takesTemplate = (cluster: Cluster): boolean =>
  cluster.traits.image?.takesLaunchTemplate === true && canTake(cluster, 'launchTemplateVersion');

export const changesFor = (cluster: Cluster): Part['type'][] =>
  PART_TYPES.filter((type) => cluster.changes.includes(type)).filter(
    (type) => type !== 'image' || canTake(cluster, 'image') || takesTemplate(cluster),
  );

/** The kinds of change that the form asks for: one, or the ticked parts of a combined change. */
export const typesOf = ({ type, parts }: Pick<Choice, 'type' | 'parts'>): Part['type'][] =>
  type === 'combined' ? PART_TYPES.filter((one) => parts.includes(one)) : [type];

/** Says what the cluster can take of the chosen change, by what the API tells of it and of its pools. */
export function offersFor(cluster: Cluster, values: Choice): Offers {
  const types = typesOf(values);
  const traits = types.map((type) => cluster.traits[type]);
  const clusterWide = traits.some((one) => one?.clusterWide);
  const [image, launchTemplate] = [canTake(cluster, 'image'), takesTemplate(cluster)];
  const hasScope = types.includes('kubernetes-version') && !clusterWide;
  const scopes: Offers['scopes'] = !hasScope
    ? []
    : canTake(cluster, 'version')
      ? ['', 'control-plane']
      : ['control-plane'];
  const scope = scopes.find((one) => one === values.scope) ?? scopes[0] ?? '';
  const targets: Partial<Record<Part['type'], Target>> = {
    'kubernetes-version': 'version',
    image: launchTemplate && (!image || values.launchTemplateVersion) ? 'launchTemplateVersion' : 'image',
  };
  const rolling = types.filter((type) => type !== 'kubernetes-version' || scope !== 'control-plane');
  const taking = new Set(rolling.flatMap((type) => poolsTaking(cluster, targets[type])));
  const rollsNodes = rolling.length > 0;
  return {
    scopes,
    scope,
    image,
    launchTemplate,
    pools: rollsNodes && !clusterWide ? cluster.pools.filter((pool) => taking.has(pool)) : undefined,
    parallel: rollsNodes && traits.every((one) => one?.parallel),
    drains: traits.some((one) => one?.drain !== 'cloud'),
    noDrain: rollsNodes && traits.every((one) => one?.drain === 'optional'),
    spares: [...taking].some(({ name, takesSpares }) => takesSpares && values.pools.includes(name)),
  };
}

/** The nodes that can be named for recycling, the oldest first. */
export function nodesFor(cluster: Cluster, values: Choice): Cluster['nodes'] {
  const isNarrowed = offersFor(cluster, values).pools !== undefined;
  return cluster.nodes
    .filter(({ pool }) => !isNarrowed || values.pools.includes(pool))
    .sort((a, b) => (b.ageSeconds ?? 0) - (a.ageSeconds ?? 0));
}
