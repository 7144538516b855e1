import assert from 'node:assert/strict';
import { parseDuration } from '../../../../src/contract/duration.js';
import { iso, MINUTE } from '../../../support/calendar.js';
import { ADMIN } from '../../../support/world.js';
import { isWithin, judgeShut, momentsOf } from '../judge.js';

/** A soak samples its clusters, so only a failure of this length is sure to be seen. */
const SURE_TO_SEE_MS = 6 * MINUTE;
/** A process can stall for this long between seeing a window open and storing its campaign. */
const LONGEST_STALL_MS = 15 * MINUTE;

/** Looks at the nodes at the very moment at which an upgrade succeeds, and returns those that did so wrongly. */
export function watchSuccesses({ world: { store }, subjects, troubles }) {
  const unseen = [];
  const append = store.append.bind(store);
  store.append = async (change) => {
    const written = await append(change);
    const { id, cluster, intent, purpose, ended } = change.state;
    const succeeds = ended?.status === 'succeeded' && change.events.some(({ type }) => type === 'UpgradeEnded');
    // An upgrade that found nothing to do does not answer for a node that the seed has taken down.
    const isExcused = succeeds && !change.state.tenure && troubles.current(cluster.name, 'node').length > 0;
    if (written && succeeds && purpose === 'upgrade' && !isExcused)
      if (!subjects.find(({ kube }) => kube.name === cluster.name).matches(intent)) unseen.push(id);
    return written;
  };
  return unseen;
}

/** Whatever is open says why, and looks again by the time that it names. */
export async function judgeAnswers({ store, core, now }) {
  for (const { id, kind, state, status, wakeAt } of await store.find({ ended: false })) {
    if (!['upgrade', 'campaign'].includes(kind) || status === 'paused') continue;
    const { waitingOn, problem } = await (kind === 'upgrade'
      ? core.upgrades.get(id, ADMIN)
      : core.campaigns.get(state.name, ADMIN));
    assert((status === 'halted' ? problem : waitingOn)?.message, `Always an answer: ${id} gives none`);
    const promised = waitingOn?.reason === 'QUEUED' ? now : Date.parse(waitingOn?.until);
    assert(
      !(Math.max(now, promised) + MINUTE < (wakeAt ?? Infinity)),
      `Always an answer: ${id} sleeps until ${wakeAt && iso(wakeAt)}, and says ${JSON.stringify(waitingOn)}`,
    );
  }
}

/** Gives each upgrade with its events, and with the simulator's writes and disruptions while it had the cluster. */
export async function readUpgrades({ store, record }) {
  const upgrades = [];
  for (const { id, state, status } of await store.find({ kind: 'upgrade' })) {
    const events = await store.events(id);
    const [takenAt] = momentsOf(events, 'ClusterTaken');
    upgrades.push({ id, state, status, events, takenAt, cluster: state.cluster.name, writes: [], disruptions: [] });
  }
  const holders = upgrades.filter(({ takenAt }) => takenAt).sort((a, b) => b.state.tenure - a.state.tenure);
  for (const list of ['writes', 'disruptions'])
    for (const entry of record[list]) {
      const holder = holders.find(({ cluster, takenAt }) => cluster === entry.cluster && takenAt <= entry.at);
      assert(holder, `Only what was asked: no upgrade had the cluster at ${JSON.stringify(entry)}`);
      holder[list].push(entry);
    }
  return upgrades;
}

/** No node is taken against the word of the hook or the check, and no upgrade succeeds without the hook's last word. */
export function judgeGuards({ id, cluster, state, status, disruptions }, subject, troubles) {
  // A check holds up neither an abort nor the part of a revert that brings a node back.
  if (!state.abort && !state.restores)
    judgeShut(disruptions, troubles.of(cluster, 'check'), subject, 'A failing check holds the roll');
  if (troubles.world.config.hooks.length === 0) return;
  // A spare that never became a Node is removed with no drain, and so with no hook.
  const drained = disruptions.filter(({ wasDown, cordonedAt }) => !wasDown || cordonedAt !== undefined);
  judgeShut(drained, troubles.of(cluster, 'hook'), subject, 'A hook holds the roll');
  const goes = (type) =>
    troubles.hookCalls.filter((call) => call.upgrade === id && call.type === type && call.verdict === 'go');
  assert.deepEqual(
    drained.filter(({ at }, index) => !(goes('before-drain')[index]?.at <= at)),
    [],
    'A hook is asked before each drain',
  );
  if (status === 'succeeded' && drained.length > 0)
    assert(goes('after-proof').at(-1)?.at >= drained.at(-1).at, `A hook is asked after the last proof of ${id}`);
}

/** Gives the keys of the clusters that the campaign said it tolerated when this event was recorded. */
function toleratedAt(events, last) {
  const keys = new Set();
  for (const { type, data } of events.slice(0, events.indexOf(last))) {
    if (type === 'ClusterTolerated') keys.add(data.cluster);
    if (type === 'ClusterResumed' || (type === 'ClusterEnded' && data.status !== 'aborted')) keys.delete(data.cluster);
  }
  return keys;
}

/** Says why a cluster had not passed at this time, if it had not. */
function objectionTo(upgrade, soakMs, passedAt, troubles) {
  // An upgrade is `partial` with no node skipped if the provider does not say which patch is the newest.
  const isDone =
    upgrade?.status === 'succeeded' || (upgrade?.status === 'partial' && upgrade.state.skipped.length === 0);
  if (!isDone || upgrade.state.ended.at > passedAt) return 'its upgrade had not succeeded';
  if (soakMs === 0) return undefined;
  const soakFrom = passedAt - soakMs;
  if (upgrade.disruptions.some(({ at }) => at > soakFrom)) return 'a node was disrupted within the soak';
  const isDown = ({ from, to }) => from < passedAt - MINUTE && to > passedAt;
  // A node that went down comes back when any upgrade rebuilds it.
  const rebuilds = troubles.world.record.disruptions.filter((one) => one.cluster === upgrade.cluster && one.wasDown);
  const isRebuilt = ({ from }) => rebuilds.some(({ at }) => at > from && at < passedAt);
  if (troubles.of(upgrade.cluster, 'node').some((spell) => isDown(spell) && !isRebuilt(spell)))
    return 'a node was down';
  const breaksSoak = ({ from, to }) => Math.min(to, passedAt) - Math.max(from, soakFrom) > SURE_TO_SEE_MS;
  const fails = troubles.of(upgrade.cluster, 'check').some((spell) => isDown(spell) || breaksSoak(spell));
  return fails ? 'its check failed within the soak' : undefined;
}

/** The wave passed only with every cluster done and soaked, but for those that a person skipped or that it may tolerate. */
function judgePassing({ events, upgrades, commands, troubles }, { name, soak, tolerate }, members, completion) {
  const passedAt = Date.parse(completion.at);
  const skipped = commands.flatMap(({ at, clusters = [] }) => (at <= passedAt ? clusters : []));
  const tolerated = members.filter(({ key }) => toleratedAt(events, completion).has(key));
  const most = tolerate === '50%' ? Math.floor(members.length / 2) : tolerate;
  assert(tolerated.length <= most, `Wave ${name} tolerated ${tolerated.length} clusters`);
  for (const { cluster } of members.filter((one) => !tolerated.includes(one) && !skipped.includes(one.cluster.name))) {
    const upgrade = upgrades.find((one) => one.cluster === cluster.name);
    const objection = objectionTo(upgrade, parseDuration(soak), passedAt, troubles);
    assert(!objection, `Wave ${name} passed at ${completion.at}, but in ${cluster.name} ${objection}`);
  }
}

/** Nothing is written to the wave's clusters before `notBefore` or without approval, nor to more of them at once than it allows. */
function judgeStart({ events, upgrades, commands }, { name, approval, concurrency }, members, notBefore) {
  const own = upgrades.filter(({ cluster }) => members.some((member) => member.cluster.name === cluster));
  const firstWrite = Math.min(...own.flatMap(({ writes }) => writes.map(({ at }) => at)));
  assert(firstWrite >= notBefore, `Wave ${name} started before the one before it had passed`);
  const approvedAt = commands.find((one) => one.name === 'approve' && one.wave === name)?.at ?? Infinity;
  assert(approval === 'none' || firstWrite >= approvedAt, `Wave ${name} started without approval`);
  // The campaign goes on beside an upgrade whose failure it has tolerated.
  const isTolerated = ({ state }) =>
    events.some(({ type, data }) => type === 'ClusterTolerated' && data.cluster === state.clusterKey);
  const spans = own
    .filter((one) => one.takenAt && !isTolerated(one))
    .map(({ takenAt, state }) => ({ from: takenAt, to: state.ended.at }));
  for (const { from } of spans)
    assert(spans.filter((span) => isWithin(from, span)).length < concurrency, `Wave ${name} exceeded its concurrency`);
}

/** An abort lifts its holds, which can take a node. And a step that has committed is finished, also after a retry. */
const isNewWork = ({ data: { step } }, index, events) =>
  step !== 'restore' &&
  !events
    .slice(0, index)
    .some(({ type, data }) => type === 'WriteRecorded' && data.step === step && data.request.effect !== 'harmless');

/** No step begins while a person has the campaign paused, or after they have aborted it. */
function judgeStops({ upgrades, commands, state }) {
  const resumedAfter = (index) => commands.slice(index).find(({ name }) => name === 'resume')?.at ?? state.ended.at;
  const stops = commands.flatMap(({ name, at }, index) =>
    name === 'pause' || name === 'abort' ? { from: at, to: name === 'pause' ? resumedAfter(index) : Infinity } : [],
  );
  const starts = upgrades.flatMap(({ events }) => momentsOf(events.filter(isNewWork), 'GatePassed'));
  assert.deepEqual(
    starts.filter((at) => stops.some((span) => isWithin(at, span))).map(iso),
    [],
    'A stopped campaign starts nothing',
  );
}

/** `documents` are the waves as the seed wrote them, and `campaign` has what the simulator and the operator saw of it. */
export function judgeCampaign(campaign, documents) {
  const { state, events, upgrades } = campaign;
  const clusters = upgrades.map(({ cluster }) => cluster);
  assert.deepEqual(clusters, [...new Set(clusters)], 'Nothing twice: one upgrade for each cluster');
  let notBefore = state.submittedAt;
  for (const [index, document] of documents.entries()) {
    const { members } = state.waves[index];
    judgeStart(campaign, document, members, notBefore);
    const completion = events.find(({ type, data }) => type === 'WaveCompleted' && data.wave === document.name);
    if (completion) judgePassing(campaign, document, members, completion);
    notBefore = Math.max(notBefore, completion ? Date.parse(completion.at) : Infinity);
  }
  judgeStops(campaign);
  if (state.ended.status !== 'succeeded') return;
  const done = upgrades.filter(({ status }) => status === 'succeeded').map(({ cluster }) => cluster);
  assert.deepEqual(done.sort(), campaign.clusters, 'A campaign has succeeded only if every cluster has');
}

/** Each opening starts at most one campaign, none starts outside an opening, and none beside another. */
export function judgeSchedule(campaigns, openings) {
  const spans = campaigns.map(({ state }) => ({ from: state.submittedAt, to: state.ended.at }));
  const openingOf = ({ from: at }) =>
    openings.findLastIndex(({ from, to }) => at >= from && at < to + LONGEST_STALL_MS);
  const used = spans.map(openingOf);
  assert(!used.includes(-1) && new Set(used).size === used.length, 'One campaign for each opening');
  assert(!spans.some(({ from }) => spans.some((span) => isWithin(from, span))), 'One campaign at a time');
}
