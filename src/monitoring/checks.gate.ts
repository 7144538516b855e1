import type { ClusterRef } from '../contract/cluster.js';
import { formatDuration } from '../contract/duration.js';
import { type Reading, timerOf } from '../upgrades/domain/checks.js';
import { isCommitted, isHousekeeping, type UpgradeState } from '../upgrades/domain/state.js';
import {
  fail,
  type Gate,
  type GateInputs,
  type GateReads,
  type GateResult,
  PASS,
  waitFor,
} from '../upgrades/gates/gate.js';
import type { Check } from './check.js';

/** One reconcile can pass several moments, and an answer this young serves them all. */
const FRESH_MS = 2000;
const HINT = 'Fix what the check measures, or the check itself; "drover doctor" tries it. A retry asks it again.';

function isAsked({ moment, state, step, own }: GateInputs): boolean {
  if (state.abort || state.purpose === 'hand-back') return false;
  if (moment === 'before-end') return state.finished.every(({ status }) => status !== 'skipped');
  if (moment !== 'before-step' || !step) return true;
  // A retry runs the gates again, but a node that has been started is finished.
  if (state.active.some((active) => active.step.key === step.key && isCommitted(active))) return false;
  return !isHousekeeping(step) || own.length > 0;
}

/** Each change of the message is an event, so the first value stands for as long as the same checks fail in the same way. */
function messageOf({ waiting }: UpgradeState, readings: Reading[]): string {
  const known = waiting?.reason === 'CHECK' ? waiting.message : '';
  const stands = readings.every(({ check, passes, lead }) =>
    passes ? !known.includes(`Check ${check} fails:`) : known.includes(lead),
  );
  return stands ? known : readings.flatMap(({ passes, message }) => (passes ? [] : message)).join(' ');
}

/** Asks the user's monitoring. All of a cluster's checks are asked together, and every one has to pass. */
export class ChecksGate implements Gate {
  readonly name = 'CHECK';
  readonly at = ['before-step', 'during-soak', 'after-proof', 'before-end'] as const;
  private readonly answers = new WeakMap<GateReads, { at: number; readings: Reading[] }>();

  constructor(protected readonly checks: Check[]) {}

  readings(cluster: ClusterRef): Promise<Reading[]> {
    return Promise.all(this.checks.filter((check) => check.covers(cluster)).map((check) => check.ask(cluster)));
  }

  async check(inputs: GateInputs): Promise<GateResult> {
    if (this.checks.length === 0 || !isAsked(inputs)) return PASS;
    const { state, read } = inputs;
    const readings = await this.freshReadings(inputs);
    const [soonest] = readings
      .filter(({ passes }) => !passes)
      .map((reading) => ({ ...reading, from: state.timers?.[timerOf(reading)] ?? read.now() }))
      .sort((a, b) => a.from + a.deadlineMs - (b.from + b.deadlineMs));
    if (!soonest) return { ...PASS, readings };
    // The upgrade is about to halt for a check, so a node beside the one that failed need not wait out a deadline again.
    if (state.failure?.code === 'CHECK_FAILED') return { is: 'fail', problem: state.failure, readings };
    const { message, from, deadlineMs: ms } = soonest;
    const then = fail('CHECK_FAILED', `${message} Its deadline of ${formatDuration(ms)} has passed.`, HINT);
    const wait = waitFor('CHECK', messageOf(state, readings));
    return { is: 'wait', wait, pace: 'later', deadline: { ms, from, then }, readings };
  }

  private async freshReadings({ state, read }: GateInputs): Promise<Reading[]> {
    const known = this.answers.get(read);
    if (known && read.now() - known.at < FRESH_MS) return known.readings;
    const readings = await this.readings(state.cluster);
    this.answers.set(read, { at: read.now(), readings });
    return readings;
  }
}
