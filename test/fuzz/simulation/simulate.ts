import assert from 'node:assert/strict';
import { DroverError } from '../../../src/contract/errors.js';
import { hasEnded } from '../../../src/contract/status.js';
import { rebuild } from '../../../src/platform/store/rebuild.js';
import { STREAM_KINDS } from '../../../src/app/stream-kinds.js';
import { seededRandom } from '../../../src/simulator/random.js';
import { leftBehind } from '../../support/left-behind.js';
import { ADMIN, World } from '../../support/world.js';
import { injectFaults } from './faults.js';
import { scenarios } from './scenarios.js';
import { addUnbudgetedApp, judgeWorkloads, mendPods } from './workloads.js';

const MINUTE = 60_000;
/** Halts that a spell of faults can truly cause. A retry after it must get past them. */
const PASSING_HALTS = ['REQUEST_REFUSED', 'WRITE_UNCERTAIN', 'NODE_TIMEOUT', 'STEP_TIMEOUT', 'DRAIN_BLOCKED'];

function diceOf(seed) {
  const share = seededRandom(Math.imul(seed, 0x9e3779b1));
  return {
    share,
    chance: (probability) => share() < probability,
    upTo: (most) => 1 + Math.floor(share() * most),
    pick: (choices) => choices[Math.floor(share() * choices.length)],
  };
}

/** A refusal is a fair answer to an operator who acts at random. */
const unlessRefused = (attempt) =>
  attempt.catch((error) => {
    if (!(error instanceof DroverError)) throw error;
  });

async function stir(world, subject, dice, submit, freezes) {
  const open = await world.store.find({ kind: 'upgrade', ended: false });
  const id = dice.pick(open)?.id;
  const moves = [
    () => id && world.command(id, dice.pick(['pause', 'resume', 'resume', 'retry', 'retry', 'abort'])),
    () => id && submit({ supersedes: id }),
    () => id && subject.reverts && world.core.submissions.revert(id, ADMIN),
    () => submit({}),
    // A job that is delivered twice, or long before its time.
    () => id && world.core.repository.wake({ ids: [id] }),
    () => world.stalled.length === 0 && dice.pick(subject.outsiders)?.(),
    () => freezes.toggle(),
  ];
  await unlessRefused(Promise.resolve(dice.pick(moves)()));
}

function freezeSwitch(world) {
  const spans = [];
  const isOn = () => spans.at(-1)?.to === Infinity;
  const toggle = async () => {
    // A process that stalled after passing the gate has started its node by then, as far as anybody can know.
    if (world.stalled.length > 0 && !isOn()) return;
    if (isOn()) {
      await world.core.calendar.deleteFreeze('stop', ADMIN);
      spans.at(-1).to = world.now;
    } else {
      await world.core.calendar.putFreeze('stop', { reason: 'Stop' }, ADMIN);
      spans.push({ from: world.now, to: Infinity });
    }
  };
  return { spans, toggle, end: () => isOn() && toggle() };
}

/** With the faults off, a person resumes and retries; then everything must end. */
async function converge(world, subject) {
  const retries = new Map();
  await world.runUntil(async () => {
    const open = await world.store.find({ kind: 'upgrade', ended: false });
    for (const { id, status, state } of open) {
      assert(
        status !== 'waiting' || (await world.store.load(id)).wakeAt !== null,
        'A waiting upgrade has no next look.',
      );
      if (status === 'paused') await world.command(id, 'resume');
      if (status !== 'halted') continue;
      const { code, message } = state.halt.problem;
      // An earlier intent, or its abort, can leave the cluster where this one cannot take it.
      if (['VERSION_DOWNGRADE', 'CLUSTER_HELD', ...(subject.finalHalts ?? [])].includes(code))
        await world.command(id, 'abort');
      else {
        assert(
          mendPods(subject.kube, code) || PASSING_HALTS.includes(code) || subject.mend?.(code),
          `Halted for no true reason: ${code}: ${message}`,
        );
        retries.set(id, (retries.get(id) ?? 0) + 1);
        assert(retries.get(id) <= 4, `Halts again and again: ${code}: ${message}`);
        await world.command(id, 'retry');
      }
    }
    return open.length === 0 && world.stalled.length === 0;
  }, '3d');
}

async function judge(world, subject, freezes) {
  const { disruptions, undrained, violations } = world.record;
  const { mostOut = 1 } = subject;
  assert.deepEqual(
    // A node that is already down needs no slot.
    disruptions.filter(({ othersOut, wasDown }) => othersOut >= mostOut && !wasDown),
    [],
    'One at a time',
  );
  assert.deepEqual(undrained, [], 'Drained first');
  assert.deepEqual(violations, [], 'Only what was asked');
  const streams = await world.store.find({ kind: 'upgrade' });
  const timesOf = (node) => disruptions.filter((other) => other.node === node).length;
  const lockHolders = streams.filter(({ state }) => state.tenure).length;
  assert.deepEqual(
    disruptions.filter(({ node }) => timesOf(node) > (subject.inPlace ? lockHolders * (subject.phases ?? 1) : 1)),
    [],
    'Nothing twice',
  );
  for (const { from, to } of freezes.spans) {
    // The simulator cannot see a step begin, so it allows for the one in flight. The events must show that it was.
    const inside = disruptions.filter(({ at, cordonedAt = at }) => cordonedAt > from && cordonedAt < to);
    assert(inside.length <= mostOut, 'Inside the window');
  }
  const events = (await Promise.all(streams.map(({ id }) => world.store.events(id)))).flat();
  const momentsOf = (wanted) => events.filter(({ type }) => type === wanted).map(({ at }) => Date.parse(at));
  assert(
    !momentsOf('GatePassed').some((at) => freezes.spans.some(({ from, to }) => at > from && at < to)),
    'Inside the window',
  );
  judgeWorkloads(world.record, momentsOf('ClusterTaken'), mostOut);
  assert.deepEqual((await rebuild(world.store, STREAM_KINDS)).changed, [], 'The state follows from the events');
}

/** Runs one seed, and throws if a promise is broken. */
export async function simulate(seed, only) {
  const dice = diceOf(seed);
  const scenario = dice.pick(scenarios.filter(({ name }) => !only || name === only));
  const world = new World({ seed, fleet: false });
  try {
    const subject = scenario.build(world, dice);
    addUnbudgetedApp(subject.kube, dice);
    const cluster = subject.cluster ?? 'subject';
    const acknowledged = [];
    // A third of the seeds have a Deployment of one replica, and ask for its second pod.
    const singleton = seed % 3 === 0 && scenario.name !== 'hosted' ? { name: 'single', replicas: 1 } : undefined;
    if (singleton) subject.kube.deploy(singleton);
    const submit = async (extra) => {
      const intent = { cluster, ...dice.pick(subject.intents), ...extra };
      if (singleton) intent.rollout = { ...intent.rollout, singletons: 'surge' };
      acknowledged.push(await world.submit(intent));
    };
    const freezes = freezeSwitch(world);
    await submit({});

    world.lagMs = dice.pick([2000, 10_000, 15_000, 20_000, 25_000, 25_000, 25_000]);
    const calm = injectFaults(world, dice);
    for (let round = dice.upTo(6); round > 0; round -= 1) {
      await world.runFor(dice.upTo(8 * MINUTE));
      if (dice.chance(0.6)) await stir(world, subject, dice, submit, freezes);
    }
    calm();
    world.lagMs = 25_000;
    await freezes.end();
    await converge(world, subject);

    const streams = await Promise.all(acknowledged.map((id) => world.store.load(id)));
    assert(
      streams.every(({ status }) => hasEnded(status)),
      'Nothing lost',
    );
    const [last] = (await world.store.find({ kind: 'upgrade' }))
      .filter(({ state }) => state.tenure)
      .sort((a, b) => b.state.tenure - a.state.tenure);
    if (last?.status === 'succeeded' && last.state.purpose === 'upgrade')
      assert(subject.matches(last.state.intent), 'Done means seen');
    await world.runFor('10m');
    assert.deepEqual(leftBehind(subject.kube), [], 'Nothing of ours is left');
    if (singleton) assert.equal(singleton.replicas, 1, 'One replica afterwards');
    if (last?.status === 'succeeded') {
      assert.deepEqual(
        [last.state.holds, [...subject.kube.nodes.values()].filter(({ spec }) => spec.unschedulable)],
        [[], []],
        'Whatever is changed is put back',
      );
    }
    subject.judge?.(last?.state.holds ?? []);
    await judge(world, subject, freezes);
    return {
      scenario: scenario.name,
      crashes: world.crashes,
      disruptions: world.record.disruptions.length,
      upgrades: new Set(acknowledged).size,
    };
  } catch (error) {
    error.message = `Seed ${seed} (${scenario.name}): ${error.message}\nReplay it with: npm run simulate:faults -- --from ${seed} --seeds 1${only ? ` --only ${only}` : ''} --events`;
    throw Object.assign(error, { world });
  }
}
