import type { Cluster } from '../contract/cluster.js';
import { parseFlag } from '../contract/node-changes.js';
import { partOf } from '../contract/parts.js';
import type { SourceChange } from '../contract/plan.js';
import { shortId } from '../contract/short-id.js';
import type { Upgrade } from '../contract/upgrade.js';
import { minorOf } from '../contract/versions.js';
import { selects } from '../kubernetes/objects.js';
import { changedKeys, type Effect, type Setting, single, type Values } from './effect.js';
import { systemOf } from './ibm.js';
import { bootImageOf } from './machine-config.js';
import { flagsOf } from './node-config.js';
import { taintsOf } from './rke2.js';
import { isOlder, textMap } from './values.js';

/** Holds one value that an upgrade changed. */
export interface Changed {
  upgrade: string;
  topic: Setting['topic'];
  key: string;
  from: string | undefined;
  to: string | undefined;
  /** What the machines had before is not on record. */
  fromAnything?: boolean;
  reaches: (place: Place) => boolean;
}

type Place = Pick<Setting, 'pool' | 'labels'>;

type Recorded = Pick<Upgrade, 'id' | 'intent' | 'sourceChanges'> & { nodes: { pool: string | null }[] };

/** Reads one of the `sourceChanges` that the strategies write, other than those of kubelet flags. */
function settingsOf({ resource, attribute, from, to }: SourceChange, { nodes }: Recorded): Setting[] {
  const pool = /\["(.+)"\]/.exec(attribute)?.[1] ?? /_(?:worker_pool|node_group|node_pool)\.(.+)/.exec(resource)?.[1];
  if (resource.startsWith('rancher2_machine_config_v2')) {
    const [old, next] = attribute.endsWith('disk_info') ? [from, to].map(bootImageOf) : [from, to];
    return [...new Set(nodes.flatMap((node) => node.pool ?? []))].map((one) => single('image', old, next, one));
  }
  if (attribute.endsWith('machine_labels'))
    return [{ topic: 'label', pool, before: textMap(from), after: textMap(to) }];
  if (attribute.endsWith('taints')) return [{ topic: 'taint', pool, before: taintsOf(from), after: taintsOf(to) }];
  if (attribute.endsWith('machine_config.name')) return [single('machine config', from, to, pool)];
  if (attribute.endsWith('launch_template.version')) return [single('launch template version', from, to, pool)];
  if (/(image_id|operating_system)$/.test(attribute)) return [single('image', from, to, pool ?? 'default')];
  return attribute.endsWith('version') ? [single('version', from, to, pool)] : [];
}

/** The intent says which machines got the flags, whichever lists Drover wrote for that. */
function flagsChangedBy({ id, intent, sourceChanges }: Recorded): Changed[] {
  const { pools } = intent;
  const change = partOf(intent.change, 'kubelet-args');
  if (!change) return [];
  const wanted: Values = {
    ...Object.fromEntries((change.remove ?? []).map((name) => [name, undefined])),
    ...Object.fromEntries((change.set ?? []).map(parseFlag).map(({ name, value }) => [name, value])),
  };
  const reaches = ({ pool = '', labels }: Place): boolean =>
    (pools?.includes(pool) ?? true) && selects({ matchLabels: change.machineSelector }, labels);
  const lists = sourceChanges.filter(({ attribute }) => attribute.endsWith('kubelet-arg'));
  return lists.flatMap(({ from }) =>
    Object.entries(wanted)
      .map(([key, to]) => ({ key, to, from: flagsOf(from)[key], fromAnything: from === null }))
      .filter((flag) => flag.fromAnything || flag.from !== flag.to)
      .map((flag) => ({ ...flag, upgrade: id, topic: 'kubelet flag' as const, reaches })),
  );
}

export const changedBy = (upgrade: Recorded): Changed[] => [
  ...flagsChangedBy(upgrade),
  ...upgrade.sourceChanges
    .flatMap((change) => settingsOf(change, upgrade))
    .flatMap(({ topic, pool, before, after }) =>
      changedKeys({ before, after }).map((key) => ({
        upgrade: upgrade.id,
        topic,
        key,
        from: before[key],
        to: after[key],
        reaches: (place: Place) => place.pool === pool,
      })),
    ),
];

/** Compares two values as the provider would. */
export function isSame(provider: string, topic: Setting['topic'], ...values: (string | undefined)[]): boolean {
  const byMinor = ['iks', 'roks', 'eks'].includes(provider);
  const [one, other] = values.map((value) => {
    if (topic !== 'version') return topic === 'image' ? systemOf(value) : value;
    return value && (byMinor ? minorOf(value) : value.replace(/^v/, ''));
  });
  return one === other;
}

/** Sets what a plan would write against what Drover has changed in a cluster, and what the cluster runs. */
export class History {
  private readonly changed: Changed[];

  /** A cluster whose reading is old or partial says nothing about what it runs. */
  constructor(
    private readonly provider: string,
    private readonly live: Cluster | undefined,
    newestFirst: Upgrade[],
  ) {
    this.changed = newestFirst
      .filter(({ status }) => status === 'succeeded' || status === 'partial')
      .flatMap(changedBy);
  }

  /** Tells whether the plan only writes down what the cluster already has. */
  has(setting: Setting): boolean {
    return changedKeys(setting).every((key) => {
      const now = this.running(setting, key) ?? this.recordsOf(setting, key)[0];
      return now !== undefined && this.same(setting, now.to, setting.after[key]);
    });
  }

  /** Rancher's provider sends a whole object, so it also puts back a value that a stale plan shows as unchanged. */
  undoneBy(setting: Setting): Effect[] {
    const { topic, pool, before, after, ignore } = setting;
    const keys = new Set(this.changed.filter((one) => one.topic === topic).map(({ key }) => key));
    return [...keys].flatMap((key): Effect[] => {
      const records = this.recordsOf(setting, key);
      const [newest] = records;
      const value = after[key];
      if (!newest || this.same(setting, newest.to, value)) return [];
      const isShown = before[key] !== value;
      const now = this.running(setting, key) ?? (isShown ? { to: before[key] } : undefined);
      if (now && !this.same(setting, now.to, newest.to)) return [];
      const goesBack =
        records.some(({ from, fromAnything }) => fromAnything || this.same(setting, from, value)) ||
        (topic === 'version' && isOlder(value ?? '', newest.to ?? ''));
      if (!goesBack) return [];
      const what = key ? `${topic} ${key}` : topic;
      const source = `Make the source say what "drover status ${shortId(newest.upgrade)}" shows.`;
      return [
        {
          code: 'TF_UNDOES_UPGRADE',
          isWarning: !now,
          does: `${now ? 'puts' : 'may put'} back the ${what} that upgrade ${shortId(newest.upgrade)} changed`,
          outcome: (where) => `That would undo the upgrade of ${where}.`,
          pools: pool ? [pool] : [],
          hint: isShown ? source : `The plan shows no such change, so it may be stale: plan with a refresh. ${source}`,
          ignore: isShown ? ignore : undefined,
        },
      ];
    });
  }

  private recordsOf(setting: Setting, key: string): Changed[] {
    return this.changed.filter((one) => one.topic === setting.topic && one.key === key && one.reaches(setting));
  }

  private running({ topic, pool }: Setting, key: string): Pick<Changed, 'to'> | undefined {
    const { version, pools = [], nodes = [] } = this.live ?? {};
    const found = pools.find(({ name }) => name === pool);
    if (topic === 'kubelet flag') {
      const lists = nodes.filter((node) => node.pool === pool).map(({ kubeletArgs }) => kubeletArgs);
      const [to, ...others] = new Set(lists.map((list) => flagsOf(list)[key]));
      return lists.length > 0 && lists.every(Boolean) && others.length === 0 ? { to } : undefined;
    }
    const to = topic === 'image' ? found?.image : topic === 'version' && (pool ? found?.version : version);
    return to ? { to } : undefined;
  }

  private same({ topic }: Setting, ...values: (string | undefined)[]): boolean {
    return isSame(this.provider, topic, ...values);
  }
}
