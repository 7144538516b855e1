import assert from 'node:assert/strict';
import { DroverError } from '../../../src/contract/errors.js';
import { ADMIN } from '../../support/world.js';
import { mendPods } from './workloads.js';

/** Halts that a spell of faults can truly cause. A retry after it must get past them. */
const PASSING_HALTS = ['REQUEST_REFUSED', 'WRITE_UNCERTAIN', 'NODE_TIMEOUT', 'STEP_TIMEOUT', 'DRAIN_BLOCKED'];
/** An earlier intent, or its abort, can leave the cluster where this one cannot take it. */
const FINAL_HALTS = ['VERSION_DOWNGRADE', 'CLUSTER_HELD', 'IMAGE_NEEDS_VERSION', 'SERVERS_FIRST'];
const MOST_RETRIES = 4;

/** A refusal is a fair answer to an operator who acts at random. Any other error would be a 500. */
export const unlessRefused = (attempt) =>
  attempt.catch((error) => {
    if (!(error instanceof DroverError)) throw error;
  });

export const upgradesOf = async ({ store }, { kube }, filter = {}) =>
  (await store.find({ kind: 'upgrade', ...filter })).filter(({ state }) => state.cluster.name === kube.name);

/** Somebody does something to the subject or to one of its upgrades. */
export async function stir(world, subject, dice, submit, freezes) {
  const id = dice.pick(await upgradesOf(world, subject, { ended: false }))?.id;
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

export function freezeSwitch(world) {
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

/** Throws once the stream has been retried so often that retrying cannot be the way on. */
export function countRetry(retries, id, { code, message }) {
  retries.set(id, (retries.get(id) ?? 0) + 1);
  assert(retries.get(id) <= MOST_RETRIES, `Halts again and again: ${code}: ${message}`);
}

/** A person resumes a paused upgrade, and mends and retries a halted one. The halt must have a true reason. */
export async function attend(world, subject, { id, status, state, wakeAt }, retries) {
  assert(status !== 'waiting' || wakeAt !== null, 'A waiting upgrade has no next look.');
  if (status === 'paused') await world.command(id, 'resume');
  if (status !== 'halted') return;
  const { code, message } = state.halt.problem;
  if ([...FINAL_HALTS, ...(subject.finalHalts ?? [])].includes(code)) return void (await world.command(id, 'abort'));
  const tried = (await world.store.events(id)).findLast(({ type }) =>
    ['UpgradeSubmitted', 'RetryRequested'].includes(type),
  );
  assert(
    mendPods(world, subject.kube, code, Date.parse(tried.at)) ||
      PASSING_HALTS.includes(code) ||
      (await subject.mend?.(code, id)),
    `Halted for no true reason: ${code}: ${message}`,
  );
  countRetry(retries, id, state.halt.problem);
  await world.command(id, 'retry');
}
