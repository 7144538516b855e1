import { formatDuration } from '../../contract/duration.js';
import { listSome } from '../../contract/nearest.js';
import { type Reading, sightingOf } from '../../upgrades/domain/checks.js';
import type { DecisionBuilder } from './decision-builder.js';
import { abortIfBad } from './halts.js';
import type { Member, Wave } from './state.js';
import { tolerate } from './tolerance.js';

/** The checks of this many clusters are asked together. */
export const CLUSTERS_AT_ONCE = 25;

interface Failure {
  member: Member;
  reading: Reading;
  /** What was seen when it began to fail. Showing this keeps a changing value from making an event of each ask. */
  firstMessage: string;
  deadline: number;
}

/** Records the reading if it is news, and returns the failure if it is one. */
function note(decision: DecisionBuilder, wave: Wave, member: Member, reading: Reading): Failure[] {
  const data = { wave: wave.name, cluster: member.key, ...sightingOf(reading) };
  const known = decision.state.failingChecks?.find((one) => one.cluster === member.key && one.check === reading.check);
  if (reading.passes) {
    if (known) decision.record({ type: 'CheckPassed', data });
    return [];
  }
  const standing = known?.since !== undefined && known.message.startsWith(reading.lead) ? known : undefined;
  if (!standing) decision.record({ type: 'CheckFailed', data });
  const deadline = (known?.since ?? decision.inputs.now) + reading.deadlineMs;
  return [{ member, reading, firstMessage: (standing ?? reading).message, deadline }];
}

/** Asks the checks of the wave's clusters, and halts the campaign if one has failed for all of its deadline. */
export async function askChecks(decision: DecisionBuilder, wave: Wave, members: Member[]): Promise<Failure[]> {
  const { inputs, state } = decision;
  const failures: Failure[] = [];
  for (let start = 0; start < members.length; start += CLUSTERS_AT_ONCE) {
    const asked = members
      .slice(start, start + CLUSTERS_AT_ONCE)
      .map(async (member) => ({ member, readings: await inputs.readings(member.cluster) }));
    for (const { member, readings } of await Promise.all(asked))
      failures.push(...readings.flatMap((reading) => note(decision, wave, member, reading)));
  }
  const late = failures.filter(({ deadline }) => inputs.now >= deadline);
  for (const { deadline } of late.length > 0 ? [] : failures) decision.wakeIn(deadline - inputs.now);
  if (late.length === 0) return failures;
  const hint = 'Fix what the check measures.';
  const causes = new Map(
    late.map(({ member, reading }) => [member.key, { code: 'CHECK_FAILED', message: reading.message, hint }]),
  );
  if (tolerate(decision, causes)) return failures.filter(({ member }) => !causes.has(member.key));
  const texts = late.map(
    ({ member, reading }) =>
      `${member.cluster.name}: ${reading.message} Its deadline of ${formatDuration(reading.deadlineMs)} has passed`,
  );
  const problem = {
    code: 'CHECK_FAILED',
    message: `Wave ${wave.name} failed its checks during its soak. ${listSome(texts, 3)}.`,
    hint: `${abortIfBad(state)} Otherwise fix what the check measures, and run "drover campaigns retry ${state.name}".`,
  };
  decision.halt({ problem, culprits: [...causes.keys()], retryable: true });
  return failures;
}

/** Such a halt stands until a person retries or skips. */
export const isHaltedByCheck = ({ state }: DecisionBuilder): boolean => state.halt?.problem.code === 'CHECK_FAILED';

export function waitForChecks(decision: DecisionBuilder, wave: Wave, failures: Failure[]): void {
  const texts = failures.map(
    ({ member, firstMessage }) => `${member.cluster.name}: ${firstMessage.replace(/\.$/, '')}`,
  );
  decision.wait('CHECK', `Wave ${wave.name} has to pass its checks before its soak can end. ${listSome(texts, 3)}.`);
}
