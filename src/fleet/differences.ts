// Sets one stored reading against one intent. It follows what a plan would do, and a test holds the two together.
import type { ChangeOf, Part } from '../contract/changes.js';
import type { Pool } from '../contract/cluster.js';
import type { Difference } from '../contract/drift.js';
import { durationMs, formatDuration, shortAge } from '../contract/duration.js';
import { shown } from '../contract/fields.js';
import type { Intent } from '../contract/intent.js';
import { listSome } from '../contract/nearest.js';
import { partsOf } from '../contract/parts.js';
import { type Finding, warning } from '../contract/problem.js';
import { STATE_UNKNOWN } from '../contract/unknown.js';
import { byMinor, isRelative, minorOf, resolveRelative } from '../contract/versions.js';
import { selects } from '../kubernetes/objects.js';
import { misfitOf, traitsOf } from '../providers/catalog.js';
import type { ListedCluster } from '../providers/port/index.js';
import { systemOf } from '../terraform/ibm.js';
import { isOlder } from '../terraform/values.js';
import { fitParts } from '../upgrades/planning/parts.js';
import type { Details, ReadNode } from './snapshot.js';
import { configuredFlag, nameOf, onNode, onPool, type Seen, type Wanted, wantedBy } from './wanted-values.js';

/** The part of a cluster that an intent covers. Its nodes have their ages. */
interface Scope extends Details {
  cluster: ListedCluster;
}

/** Either one thing differs, or something could not be told. */
type Result = Difference | { unknown: string; of: string };

interface Comparison {
  differences: Difference[];
  findings: Finding[];
}

export const cannotTell = (message: string, hint: string): Finding => warning(STATE_UNKNOWN, message, hint);

const poolsWithoutNodes = ({ pools, nodes }: Scope): Pool[] =>
  pools.filter(({ name }) => !nodes.some(({ pool }) => pool === name));

/** A hosted cluster whose Kubernetes API is out of reach shows its pools and no nodes, and GKE not even their size. */
const unreadPools = (what: string, scope: Scope): Result[] =>
  poolsWithoutNodes(scope)
    .filter(({ size }) => size > 0 || scope.nodesUnread)
    .map(({ name }) => ({ unknown: what, of: `pool ${name}` }));

function patches({ nodes, offeredMinors = [], cluster }: Scope): Result[] {
  return nodes.flatMap(({ name, version, newest }): Result[] => {
    if (newest) return [{ what: 'patch', from: version, to: newest, nodes: 1 }];
    // IBM names the newest fix pack only for the control plane's minor.
    const isKnown = minorOf(version) === minorOf(cluster.version) && offeredMinors.includes(minorOf(version));
    return isKnown ? [] : [{ unknown: 'newest patch', of: name }];
  });
}

function patch({ atLeast }: ChangeOf<'patch'>, scope: Scope): Result[] {
  const short = scope.nodes.flatMap(({ version, newest }) =>
    atLeast && !newest && isOlder(version, atLeast) ? { what: 'patch', from: version, to: atLeast, nodes: 1 } : [],
  );
  return [...patches(scope), ...short];
}

function version(change: ChangeOf<'kubernetes-version'>, scope: Scope): Result[] {
  const { cluster, nodes, offeredMinors } = scope;
  const to = resolveRelative(change.version, offeredMinors);
  if (!to) return [{ unknown: "provider's newest version", of: cluster.name }];
  if (isRelative(change.version) && byMinor(cluster.version, to) > 0) return [];
  const compare = (what: string, of: string, from: string | undefined, count: number): Result[] => {
    if (!from) return [{ unknown: 'version', of }];
    return byMinor(from, to) !== 0 || isOlder(from, to) ? [{ what, from, to, nodes: count }] : [];
  };
  const ofNodes = nodes.flatMap((node) => compare('version', node.name, node.version, 1));
  // Where all nodes share one version, the control plane is among them, and a minor stands for its newest patch.
  if (traitsOf(cluster, change.type).clusterWide) {
    const arrived = to === minorOf(to) ? nodes.filter((node) => minorOf(node.version) === to) : [];
    const ofCluster = ofNodes.length > 0 ? [] : compare('version', cluster.name, cluster.version, 0);
    return [...ofCluster, ...ofNodes, ...patches({ ...scope, nodes: arrived })];
  }
  const ofControlPlane = compare('control plane', 'the control plane', cluster.version, 0);
  if (change.scope === 'control-plane') return ofControlPlane;
  const ofPools = poolsWithoutNodes(scope)
    .filter((pool) => pool.version !== undefined)
    .flatMap((pool) => compare('version', `pool ${pool.name}`, pool.version, pool.size));
  return [...ofControlPlane, ...ofNodes, ...ofPools];
}

function age({ olderThan, nodes: names = [] }: ChangeOf<'recycle'>, { nodes }: Scope): Result[] {
  if (olderThan === undefined) return names.map((name) => ({ unknown: 'need for a rebuild', of: name }));
  const limitMs = durationMs(olderThan);
  const due = nodes.flatMap(({ ageSeconds = -1 }) => (ageSeconds * 1000 >= limitMs ? ageSeconds : []));
  const to = `under ${formatDuration(limitMs)}`;
  return [
    ...(due.length > 0 ? [{ what: 'node age', from: shortAge(Math.max(...due)), to, nodes: due.length }] : []),
    ...nodes.flatMap(({ name, ageSeconds }) => (ageSeconds === undefined ? { unknown: 'age', of: name } : [])),
  ];
}

function value(wanted: Wanted, scope: Scope): Result[] {
  const { topic, key, to } = wanted;
  const what = nameOf(wanted);
  const spelled = (text: string | undefined): string => (text === undefined ? '(none)' : text || '(empty)');
  const compare = (seen: Seen | undefined, of: string, nodes: number): Result[] => {
    if (!seen) return [{ unknown: what, of }];
    const isSame = topic === 'image' ? systemOf(seen.value) === systemOf(to) : seen.value === to;
    return isSame ? [] : [{ what, from: spelled(seen.value), to: spelled(to), nodes }];
  };
  if (topic === 'launch template version')
    return scope.pools.flatMap((pool) => compare(onPool(wanted, pool), `pool ${pool.name}`, pool.size));
  const ofNode = (node: ReadNode): Result[] => {
    const configured = topic === 'kubelet flag' ? compare(configuredFlag(key, node), node.name, 1) : [];
    return configured.length > 0 ? configured : compare(onNode(wanted, node), node.name, 1);
  };
  // A pool that would give its next node another value differs too, though no node shows it yet.
  const ofPools = scope.pools.flatMap((pool) => {
    const seen = onPool(wanted, pool);
    const isShown = scope.nodes.some((node) => node.pool === pool.name && ofNode(node).some((one) => 'what' in one));
    return seen && !isShown ? compare(seen, `pool ${pool.name}`, 0) : [];
  });
  return [...scope.nodes.flatMap(ofNode), ...ofPools, ...unreadPools(what, scope)];
}

function flags(change: ChangeOf<'kubelet-args'>, scope: Scope): Result[] {
  const { machineSelector: matchLabels } = change;
  const nodes = scope.nodes.filter(({ settings }) => selects({ matchLabels }, settings?.machineLabels));
  if (nodes.length === 0) return [{ unknown: 'kubelet flags', of: 'the chosen machines, since none is there' }];
  return wantedBy(change).flatMap((wanted) => value(wanted, { ...scope, nodes, pools: [] }));
}

function resultsOf(part: Part, scope: Scope): Result[] {
  if (part.type === 'kubernetes-version') return version(part, scope);
  if (part.type === 'patch') return patch(part, scope);
  if (part.type === 'recycle') return age(part, scope);
  return part.type === 'kubelet-args' ? flags(part, scope) : wantedBy(part).flatMap((wanted) => value(wanted, scope));
}

function summarise(results: Result[]): Comparison {
  const differences = new Map<string, Difference>();
  const unknowns = new Map<string, Set<string>>();
  for (const result of results) {
    if ('unknown' in result) unknowns.set(result.unknown, (unknowns.get(result.unknown) ?? new Set()).add(result.of));
    else {
      const id = JSON.stringify([result.what, result.from, result.to]);
      differences.set(id, { ...result, nodes: result.nodes + (differences.get(id)?.nodes ?? 0) });
    }
  }
  const hint = '"drover plan" reads the cluster afresh, and says more.';
  return {
    differences: [...differences.values()],
    findings: [...unknowns].map(([what, of]) =>
      cannotTell(`Drover cannot tell the ${what} for ${listSome([...of], 3)}.`, hint),
    ),
  };
}

const only = (finding: Finding): Comparison => ({ differences: [], findings: [finding] });

const notApplicable = (why: string): Comparison =>
  only(warning('NOT_APPLICABLE', `The change does not apply, since ${why}.`, 'The schedule leaves this cluster out.'));

const outOfReach = (why: string): Comparison =>
  only(
    cannotTell(
      `The schedule cannot upgrade this cluster, since ${why}.`,
      'Give it a wave with its own intent, or leave it out.',
    ),
  );

export function compare(
  intent: Pick<Intent, 'change' | 'pools'>,
  cluster: ListedCluster,
  details: Details,
): Comparison {
  const { change, pools: names } = intent;
  const missing = (names ?? []).filter((name) => !details.pools.some((pool) => pool.name === name));
  if (missing.length > 0)
    return (names?.length === 1 ? notApplicable : outOfReach)(`it has no pool ${listSome(missing.map(shown))}`);
  if (change.type !== 'combined' && !details.changes.includes(change.type))
    return notApplicable(`it does not support a change of type ${change.type}`);
  if (change.type === 'combined' && change.changes.every((part) => misfitOf(part, cluster, details)))
    return outOfReach('no part of the change is meant for it');

  const isCovered = (pool: string): boolean => names?.includes(pool) ?? true;
  const pools = details.pools.filter(({ name }) => isCovered(name));
  const scope = { ...details, cluster, pools, nodes: details.nodes.filter(({ pool }) => isCovered(pool)) };
  const { intent: fitted, dropped } = fitParts(intent, cluster, details);
  const { differences, findings } = summarise(partsOf(fitted.change).flatMap((part) => resultsOf(part, scope)));
  return { differences, findings: [...findings, ...dropped] };
}
