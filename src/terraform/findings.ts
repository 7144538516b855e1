import type { Cluster } from '../contract/cluster.js';
import { intentSchema } from '../contract/intent.js';
import type { Finding } from '../contract/problem.js';
import { shortId } from '../contract/short-id.js';
import type { Upgrade } from '../contract/upgrade.js';
import type { ClusterName, Effect, Review } from './effect.js';
import { History } from './history.js';
import { reviewHosted } from './hosted.js';
import { reviewIbm } from './ibm.js';
import type { Resource } from './plan-file.js';
import { reviewRke2 } from './rke2.js';
import { listed } from './values.js';

export interface TerraformFinding extends Finding {
  address: string;
  cluster: string | null;
  /** It is empty where the finding is about the whole cluster. */
  pools: string[];
  intent?: object;
}

/** Holds what the server knows of one cluster. */
export interface ClusterFacts {
  cluster: Cluster;
  /** The newest comes first. */
  upgrades: Upgrade[];
  /** These upgrades are under way, or may start at any moment. */
  underWay: Upgrade[];
}

/** Gives one review for each resource and cluster that the apply would touch. */
export function reviewPlan(resources: Resource[]): Review[] {
  const merged = new Map<string, Review>();
  for (const review of [reviewRke2, reviewHosted, reviewIbm].flatMap((rules) => rules(resources))) {
    const key = JSON.stringify([review.address, review.cluster]);
    const { effects = [], settings = [] } = merged.get(key) ?? {};
    merged.set(key, {
      ...review,
      effects: [...effects, ...review.effects],
      settings: [...settings, ...review.settings],
    });
  }
  return [...merged.values()];
}

function underWay({ cluster: { name, holds }, underWay: [upgrade] }: ClusterFacts): Effect[] {
  if (!upgrade && holds.length === 0) return [];
  return [
    {
      code: 'TF_ROLL_UNDER_WAY',
      does: upgrade
        ? `is written while upgrade ${shortId(upgrade.id)} (${upgrade.summary}) is ${upgrade.status}`
        : 'is written while Drover has holds on its cluster',
      outcome: (where) =>
        `The apply could take more nodes of ${where} out of service, or remove the pauses and hooks that keep the provider from rolling the rest.`,
      pools: [],
      hint: upgrade
        ? 'Let the upgrade end, and plan again.'
        : `Finish the change with a new upgrade, revert it, or run "drover hand-back ${name}". Then plan again.`,
    },
  ];
}

function withFacts({ effects, settings }: Review, facts: ClusterFacts): Effect[] {
  const { cluster, upgrades } = facts;
  const live = cluster.reading.detailed && !cluster.reading.problem ? cluster : undefined;
  const history = new History(cluster.provider, live, upgrades);
  const undone = new Map(settings.map((setting) => [setting, history.undoneBy(setting)]));
  const left = effects
    .filter(({ setting }) => !setting || !history.has(setting))
    .flatMap((effect) => (live && effect.on ? (effect.on(live) ?? []) : effect))
    .map((effect) =>
      effect.setting && effect.change && undone.get(effect.setting)?.length
        ? { ...effect, hint: 'This undoes an upgrade. Only if you mean that, run the intent with Drover first.' }
        : effect,
    );
  return [...left, ...[...undone.values()].flat(), ...underWay(facts)];
}

function acrossPools(effects: Effect[]): Effect[] {
  const merged = new Map<string, Effect>();
  for (const effect of effects) {
    const key = JSON.stringify([effect.code, effect.isWarning, effect.does, effect.change]);
    const { pools = [], ignore = [] } = merged.get(key) ?? {};
    merged.set(key, {
      ...effect,
      pools: [...new Set([...pools, ...effect.pools])],
      ignore: [...new Set([...ignore, ...(effect.ignore ?? [])])],
    });
  }
  return [...merged.values()];
}

function intentOf({ change, pools, wholeCluster, accept }: Effect, cluster: string | undefined): object | undefined {
  const intent = { cluster, change, ...(pools.length > 0 && !wholeCluster && { pools }), ...(accept && { accept }) };
  return intentSchema.safeParse(intent).success ? intent : undefined;
}

function findingOf(effect: Effect, address: string, cluster: string | undefined, accept: string[]): TerraformFinding {
  const { code, does, pools, ignore = [] } = effect;
  const inPools = pools.length > 0 ? `${pools.length > 1 ? 'pools' : 'pool'} ${listed(pools)} in ` : '';
  const intent = intentOf(effect, cluster);
  const isWarning = effect.isWarning || accept.includes(code);
  const advice = intent
    ? 'Run this intent with Drover first, and then plan again.'
    : 'Drover cannot suggest an intent for this. Apply it at a quiet time.';
  const hint = [
    effect.hint ?? advice,
    ...(isWarning || intent ? [] : [`If you mean it, pass --accept ${code}.`]),
    ...(ignore.length > 0 ? [`To keep Terraform from it: lifecycle { ignore_changes = [${ignore.join(', ')}] }`] : []),
  ];
  return {
    code,
    severity: isWarning ? 'warning' : 'blocker',
    address,
    cluster: cluster ?? null,
    pools,
    message: `${address} ${does}. ${effect.outcome(cluster ? `${inPools}cluster ${cluster}` : 'any pool that uses it')}`,
    hint: hint.join(' '),
    ...(intent && { intent }),
  };
}

/** Turns reviews into findings. `factsOf` gives nothing for a cluster that the server was not asked about. */
export function findingsOf(
  reviews: Review[],
  factsOf: (cluster: ClusterName) => ClusterFacts | undefined,
  accept: string[] = [],
): TerraformFinding[] {
  return reviews.flatMap((review) => {
    const facts = review.cluster && factsOf(review.cluster);
    const name = facts?.cluster.name ?? review.cluster?.name;
    const effects = facts ? withFacts(review, facts) : review.effects;
    return acrossPools(effects).map((effect) => findingOf(effect, review.address, name, accept));
  });
}
