import assert from 'node:assert/strict';
import { STREAM_KINDS } from '../../../src/app/stream-kinds.js';
import { rebuild } from '../../../src/platform/store/rebuild.js';
import { leftBehind } from '../../support/left-behind.js';
import { upgradesOf } from './people.js';
import { judgeWorkloads } from './workloads.js';

export const isWithin = (at, { from, to }) => at > from && at < to;

export const momentsOf = (events, wanted) =>
  events.filter(({ type }) => type === wanted).map(({ at }) => Date.parse(at));

export const lastLockHolder = (upgrades) =>
  upgrades.filter(({ state }) => state.tenure).sort((a, b) => b.state.tenure - a.state.tenure)[0];

/** The simulator cannot see a step begin, so this allows for those that were in flight when a span began. */
export function judgeShut(disruptions, spans, { mostOut = 1 }, promise) {
  for (const span of spans) {
    const inside = disruptions.filter(({ at, cordonedAt = at }) => isWithin(cordonedAt, span));
    assert(inside.length <= mostOut, `${promise}: ${JSON.stringify({ span, inside })}`);
  }
}

function judgeLeftovers(subject, last) {
  const { kube, singleton } = subject;
  assert.deepEqual(leftBehind(kube), [], 'Nothing of ours is left');
  if (singleton) assert.equal(singleton.replicas, 1, 'One replica afterwards');
  if (last?.status === 'succeeded') {
    assert.deepEqual(
      [last.state.holds, [...kube.nodes.values()].filter(({ spec }) => spec.unschedulable)],
      [[], []],
      'Whatever is changed is put back',
    );
  }
  subject.judge?.(last?.state.holds ?? []);
}

/** Judges what happened to one cluster. `shut` has the spans in which the calendar let nothing start. */
export async function judgeCluster(world, subject, shut) {
  const lists = ['disruptions', 'undrained', 'outages', 'moves', 'writes'];
  const [disruptions, undrained, outages, moves, writes] = lists.map((list) =>
    world.record[list].filter(({ cluster }) => cluster === subject.kube.name),
  );
  const { mostOut = 1 } = subject;
  const streams = await upgradesOf(world, subject);
  judgeLeftovers(subject, lastLockHolder(streams));
  assert.deepEqual(
    // A node that is already down needs no slot, nor does one that was down when its restart was ordered.
    disruptions.filter(
      ({ othersOut, wasDown, orderedWhileDown }) => othersOut >= mostOut && !wasDown && !orderedWhileDown,
    ),
    [],
    'One at a time',
  );
  assert.deepEqual(undrained, [], 'Drained first');
  const timesOf = (node) => disruptions.filter((other) => other.node === node).length;
  const lockHolders = streams.filter(({ state }) => state.tenure).length;
  assert.deepEqual(
    disruptions.filter(({ node }) => timesOf(node) > (subject.inPlace ? lockHolders * (subject.phases ?? 1) : 1)),
    [],
    'Nothing twice',
  );
  judgeShut(disruptions, shut, subject, 'Inside the window');
  const events = (await Promise.all(streams.map(({ id }) => world.store.events(id)))).flat();
  // The events must show that a step which was allowed for was indeed in flight.
  assert.deepEqual(
    momentsOf(events, 'GatePassed').filter((at) => shut.some((span) => isWithin(at, span))),
    [],
    'Inside the window',
  );
  judgeWorkloads({ outages, moves, disruptions, writes }, momentsOf(events, 'ClusterTaken'), mostOut);
}

export async function judgeWorld({ record, store }) {
  assert.deepEqual(record.violations, [], 'Only what was asked');
  assert.deepEqual((await rebuild(store, STREAM_KINDS)).changed, [], 'The state follows from the events');
}

/** Adds to a seed's error how to replay it, and the world for whoever wants to print its events. */
export function asFailure(error, world, { seed, label, flags }) {
  error.message = `Seed ${seed} (${label}): ${error.message}\nReplay it with: npm run simulate:faults -- --from ${seed} --seeds 1${flags} --events`;
  return Object.assign(error, { world });
}
