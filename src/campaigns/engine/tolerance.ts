import type { Problem } from '../../contract/problem.js';
import type { UpgradeState } from '../../upgrades/domain/state.js';
import { WORKLOADS_UNHEALTHY } from '../../upgrades/domain/workloads.js';
import type { DecisionBuilder } from './decision-builder.js';
import { isNewlyOverdue } from './deferral.js';
import type { PlannedWave } from './events.js';
import { type CampaignState, currentWave, isPassedOver, type Member, memberOf, type Wave, waveOf } from './state.js';

/** These say that the change may harm applications, which is what a first wave is there to find out. */
const HARM = [WORKLOADS_UNHEALTHY, 'CHECK_FAILED'];

export const toleranceOf = ({ tolerate = 0, members }: PlannedWave): number =>
  typeof tolerate === 'number' ? tolerate : Math.floor((members.length * parseFloat(tolerate)) / 100);

const roomIn = (wave: Wave): number => toleranceOf(wave) - wave.members.filter(({ tolerated }) => tolerated).length;

export const hasTested = ({ members }: Wave): boolean => members.some((one) => one.ended && !isPassedOver(one));

/** A wave is the first in effect if those before it had no cluster that took the change. */
const isFirst = ({ waves }: CampaignState, wave: Wave): boolean => !waves.slice(0, waves.indexOf(wave)).some(hasTested);

/** Goes on without all these clusters of one wave if it tolerates that, and otherwise without none. */
export function tolerate(decision: DecisionBuilder, failures: Map<string, Problem>): boolean {
  const { state } = decision;
  const [key = ''] = failures.keys();
  const wave = waveOf(state, key);
  if (!wave || failures.size > roomIn(wave)) return false;
  const codes = [...failures.values()].map(({ code }) => code);
  if (codes.includes('INTERNAL_ERROR')) return false;
  if (isFirst(state, wave) && codes.some((code) => HARM.includes(code))) return false;
  for (const [cluster, problem] of failures) decision.record({ type: 'ClusterTolerated', data: { cluster, problem } });
  return true;
}

/** Tolerates the failures that it may, and returns the open upgrades that the campaign still waits for. */
export function tolerateFailures(decision: DecisionBuilder, open: UpgradeState[]): UpgradeState[] {
  const toleratedOf = (key: string): Problem | undefined => memberOf(decision.state, key)?.tolerated;
  for (const { clusterKey: cluster, halt, abort } of open) {
    const known = toleratedOf(cluster);
    if (known && !abort && known.code !== halt?.problem.code)
      decision.record({ type: 'ClusterResumed', data: { cluster } });
    if (halt && !toleratedOf(cluster)) tolerate(decision, new Map([[cluster, halt.problem]]));
  }
  for (const { key, refusal } of currentWave(decision.state)?.members ?? [])
    if (refusal) tolerate(decision, new Map([[key, refusal]]));
  return open.filter(({ clusterKey }) => !toleratedOf(clusterKey));
}

/** Clusters that do not answer go to the back, as long as the wave could do without them all. */
export function nextIn(wave: Wave, now: number): Member | undefined {
  const left = wave.members.filter((member) => !member.upgrade && !isPassedOver(member));
  const answering = left.filter(({ deferred }) => !deferred);
  if (answering[0] && left.length - answering.length <= roomIn(wave)) return answering[0];
  // Those that are overdue get their grace side by side, so that many of them do not add up to hours.
  return left.find((member) => isNewlyOverdue(wave, member, now)) ?? left[0];
}
