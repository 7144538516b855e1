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
}

const poolsTaking = ({ pools }: Cluster, target?: Target): Pool[] =>
  pools.filter(({ takes }) => !target || !takes || takes.includes(target));

const canTake = (cluster: Cluster, target: Target): boolean =>
  cluster.pools.length === 0 || poolsTaking(cluster, target).length > 0;

const takesTemplate = (cluster: Cluster): boolean =>
  cluster.traits.image?.takesLaunchTemplate === true && canTake(cluster, 'launchTemplateVersion');

export const changesFor = (cluster: Cluster): string[] =>
  cluster.changes.filter((type) => type !== 'image' || canTake(cluster, 'image') || takesTemplate(cluster));

/** Says what the cluster can take of the chosen change, by what the API tells of it and of its pools. */
export function offersFor(
  cluster: Cluster,
  values: Record<'type' | 'scope' | 'launchTemplateVersion', string>,
): Offers {
  const { type } = values;
  const traits = cluster.traits[type];
  const [image, launchTemplate] = [canTake(cluster, 'image'), takesTemplate(cluster)];
  const isVersion = type === 'kubernetes-version';
  const scopes: Offers['scopes'] =
    !isVersion || traits?.clusterWide ? [] : canTake(cluster, 'version') ? ['', 'control-plane'] : ['control-plane'];
  const scope = scopes.find((one) => one === values.scope) ?? scopes[0] ?? '';
  const imageTarget = launchTemplate && (!image || values.launchTemplateVersion) ? 'launchTemplateVersion' : 'image';
  const target = isVersion ? 'version' : type === 'image' ? imageTarget : undefined;
  const rollsNodes = scope !== 'control-plane';
  return {
    scopes,
    scope,
    image,
    launchTemplate,
    pools: rollsNodes && !traits?.clusterWide ? poolsTaking(cluster, target) : undefined,
    parallel: rollsNodes && traits?.parallel === true,
    drains: traits?.drain !== 'cloud',
    noDrain: traits?.drain === 'optional',
  };
}
