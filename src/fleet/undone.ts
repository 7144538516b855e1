import type { Undone } from '../contract/cluster.js';
import { partsOf } from '../contract/parts.js';
import { type Changed, changedBy, isSame } from '../terraform/history.js';
import { isOlder } from '../terraform/values.js';
import { changedNothing, type UpgradeState } from '../upgrades/domain/state.js';
import type { Details, ReadNode } from './snapshot.js';
import { configuredFlag, type Field, nameOf, onPool, type Seen, wantedBy } from './wanted-values.js';

/** An upgrade with the values that it changed. */
interface Past {
  state: UpgradeState;
  changed: Changed[];
}

/** One value of a pool, or of the whole cluster. */
interface Place extends Field {
  pool: string | undefined;
}

interface Reading {
  provider: string;
  version: string;
  details: Details;
  /** An upgrade that ended after the reading began may not show in it. */
  beganAt: number;
}

const endOf = ({ ended }: UpgradeState): number => ended?.at ?? Number.MAX_SAFE_INTEGER;

function pastOf(state: UpgradeState): Past {
  const nodes = state.finished.map(({ step }) => ({ pool: step.pool ?? null }));
  return { state, changed: changedBy({ ...state, nodes }) };
}

const isField = (one: Field, { topic, key }: Field): boolean => one.topic === topic && one.key === key;

const reachesNode = (record: Changed, { pool, settings }: ReadNode): boolean =>
  record.reaches({ pool, labels: settings?.machineLabels });

function recordsAt(place: Place, { changed }: Past, { nodes }: Details): Changed[] {
  const own = changed.filter((record) => isField(record, place));
  if (place.topic !== 'kubelet flag') return own.filter((record) => record.reaches(place));
  return own.filter((record) => nodes.some((node) => node.pool === place.pool && reachesNode(record, node)));
}

function seenAt(place: Place, record: Changed, { version, details }: Reading): Seen | undefined {
  if (place.topic === 'kubelet flag') {
    const [first, ...others] = details.nodes
      .filter((node) => node.pool === place.pool && reachesNode(record, node))
      .map((node) => configuredFlag(place.key, node));
    return others.every((other) => other && other.value === first?.value) ? first : undefined;
  }
  if (place.pool === undefined) return place.topic === 'version' && version ? { value: version } : undefined;
  const pool = details.pools.find(({ name }) => name === place.pool);
  return pool && onPool(place, pool);
}

function undoneAt(place: Place, newestFirst: Past[], reading: Reading): Undone[] {
  const { topic, pool } = place;
  const recordsOf = (past: Past): Changed[] => recordsAt(place, past, reading.details);
  const index = newestFirst.findIndex((past) => recordsOf(past).length > 0);
  const setter = newestFirst[index];
  const [record] = setter ? recordsOf(setter) : [];
  if (!setter || !record) return [];
  const { id, ended, skipped } = setter.state;
  const hasSetIt = ended && ended.status !== 'aborted' && ended.at <= reading.beganAt;
  if (!hasSetIt || skipped.some((node) => node.pool === (pool ?? ''))) return [];

  const same = (a: string | undefined, b: string | undefined): boolean => isSame(reading.provider, topic, a, b);
  const seen = seenAt(place, record, reading);
  if (!seen || same(seen.value, record.to)) return [];
  // Whoever has since asked Drover for another value has given this one up, even if there was nothing left to change.
  const isGivenUp = newestFirst
    .slice(0, index)
    .filter(({ state }) => state.intent.pools?.includes(pool ?? '') ?? true)
    .flatMap(({ state }) => partsOf(state.intent.change).flatMap(wantedBy))
    .some((wanted) => isField(wanted, place) && !same(wanted.to, record.to));
  const isBack =
    topic === 'version'
      ? isOlder(seen.value ?? '', record.to ?? '')
      : newestFirst.flatMap(recordsOf).some(({ from, fromAnything }) => fromAnything || same(from, seen.value));
  if (isGivenUp || !isBack) return [];
  return [{ upgrade: id, what: nameOf(place), pool: pool ?? null, set: record.to ?? null, found: seen.value ?? null }];
}

/** Finds the values that an upgrade changed, and that the cluster has back without any upgrade having asked for that. */
export function undoneIn(upgrades: UpgradeState[], reading: Reading): Undone[] {
  const newestFirst = upgrades
    .filter((state) => (state.tenure !== undefined || state.ended?.status === 'succeeded') && !changedNothing(state))
    .sort((a, b) => endOf(b) - endOf(a))
    .map(pastOf);
  const fields = new Map(newestFirst.flatMap(({ changed }) => changed).map((one) => [nameOf(one), one]));
  const pools = [undefined, ...reading.details.pools.map(({ name }) => name)];
  return [...fields.values()].flatMap(({ topic, key }) =>
    pools.flatMap((pool) => undoneAt({ topic, key, pool }, newestFirst, reading)),
  );
}
