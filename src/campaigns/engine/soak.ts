import { durationMs } from '../../contract/duration.js';
import { listSome } from '../../contract/nearest.js';
import { rolloutOf } from '../../contract/rollout.js';
import { describeOut, outNodes } from '../../upgrades/domain/out-of-service.js';
import type { UpgradeState } from '../../upgrades/domain/state.js';
import { WORKLOADS_UNHEALTHY } from '../../upgrades/domain/workloads.js';
import { askChecks, isHaltedByCheck, waitForChecks } from './checks.js';
import type { DecisionBuilder } from './decision-builder.js';
import { failedSoak } from './halts.js';
import type { ReconcileInputs } from './reconcile-inputs.js';
import { currentWave, isPassedOver, type Member, soakGapMs, type Unwell, type Wave } from './state.js';
import { tolerate } from './tolerance.js';
import { ailingWorkloads } from './workloads.js';

const UNHEALTHY_GAP_MS = 60_000;
/** Each cluster adds this to the gap between checks, so that a large wave does not use up the provider's rate limit. */
const GAP_PER_CLUSTER_MS = 500;

interface HealthProblem {
  key: string;
  text: string;
  /** This is false when the cluster could not be read, or when the fault may be a pod's ordinary restart. */
  certain: boolean;
  workloads?: boolean;
}

async function healthProblemOf(
  { key, cluster }: Member,
  state: UpgradeState | undefined,
  { unwell }: Wave,
  inputs: ReconcileInputs,
): Promise<HealthProblem | undefined> {
  const unhealthy = (text: string, certain: boolean): HealthProblem => ({
    key,
    text: `${cluster.name}: ${text}`,
    certain,
  });
  const seen = await inputs.observe(cluster);
  if (typeof seen === 'string') return unhealthy('its provider does not answer', false);
  const { view } = seen;
  // The upgrade knows which nodes a person has skipped.
  const out = state ? outNodes(state, view, []) : [];
  if (view.controlPlane.state === 'failed') return unhealthy('its control plane has failed', true);
  if (view.kubernetesProblem && !state?.intent.accept?.includes('CANNOT_DRAIN'))
    return unhealthy('its Kubernetes API is out of reach', false);
  if (out.length > 0) return unhealthy(`out of service: ${describeOut(out)}`, true);
  const ailing = state ? await ailingWorkloads(state, seen) : [];
  if (typeof ailing === 'string') return unhealthy(`its workloads cannot be read (${ailing})`, false);
  if (ailing.length === 0) return undefined;
  // Pods come and go in any cluster, so a long soak would never end if each restart began it anew.
  const hasLasted = unwell?.clusters.includes(key) === true && inputs.now - unwell.since >= UNHEALTHY_GAP_MS;
  const descriptions = ailing.map(({ description }) => description);
  return { ...unhealthy(listSome(descriptions, 2), hasLasted), workloads: true };
}

/** Returns true if it has halted. It needs a fresh reading, since the last one may be from before a pause. */
function haltUnlessTolerated(decision: DecisionBuilder, wave: Wave, unwell: Unwell): boolean {
  const problem = {
    code: unwell.workloads ? WORKLOADS_UNHEALTHY : 'SOAK_FAILED',
    message: unwell.message,
    hint: 'Fix what is unhealthy in the cluster.',
  };
  if (tolerate(decision, new Map(unwell.clusters.map((key) => [key, problem])))) return false;
  decision.halt(failedSoak(decision.state, wave, unwell));
  return true;
}

/** Returns true once the wave's clusters have been healthy, without a break, for its soak. */
export async function soak(decision: DecisionBuilder, wave: Wave): Promise<boolean> {
  const { inputs } = decision;
  const soakMs = durationMs(wave.soak);
  const stillIn = (): Member[] => currentWave(decision.state)?.members.filter((one) => !isPassedOver(one)) ?? [];
  if (soakMs === 0 || stillIn().length === 0) return true;
  const failures = isHaltedByCheck(decision) ? [] : await askChecks(decision, wave, stillIn());
  if (isHaltedByCheck(decision)) return false;
  const watched = stillIn();
  const problems: HealthProblem[] = [];
  // A tolerated upgrade that a retry has mended can end in mid-soak, and its cluster has to soak as long as the others.
  let lastEndedAt = 0;
  for (const member of watched) {
    const upgrade = await inputs.upgrade(member.upgrade ?? '');
    lastEndedAt = Math.max(lastEndedAt, upgrade?.ended?.at ?? 0);
    problems.push(...[await healthProblemOf(member, upgrade, wave, inputs)].filter((one) => one !== undefined));
  }
  const checkAgainIn = (gapMs: number): void =>
    decision.wakeIn(
      Math.max(Math.min(gapMs, inputs.pollIntervalMs ?? Infinity), (watched.length - 1) * GAP_PER_CLUSTER_MS),
    );

  if (problems.length > 0) {
    const message = `${listSome(
      problems.map(({ text }) => text),
      3,
    )}.`;
    const breaksSoak = problems.some(({ certain }) => certain);
    const workloads = problems.some((one) => one.workloads);
    const isNews = message !== wave.unwell?.message || workloads !== (wave.unwell.workloads ?? false);
    const clusters = problems.map(({ key }) => key);
    if (isNews || (breaksSoak && wave.soakFrom !== undefined))
      decision.record({ type: 'WaveUnwell', data: { wave: wave.name, clusters, message, breaksSoak, workloads } });
    const deadline = (wave.unwell?.since ?? inputs.now) + rolloutOf(wave.intent).nodeTimeoutMs;
    if (inputs.now >= deadline && haltUnlessTolerated(decision, wave, { clusters, message, workloads })) return false;
    decision.wait('WAVE_UNHEALTHY', `Wave ${wave.name} has to be healthy before its soak can end. ${message}`);
    checkAgainIn(UNHEALTHY_GAP_MS);
    decision.wakeIn(deadline - inputs.now);
    return false;
  }

  const { soakFrom, unwatchedSince } = currentWave(decision.state) ?? {};
  const starts = failures.length === 0 && (soakFrom === undefined || unwatchedSince !== undefined);
  if (starts || wave.unwell) decision.record({ type: 'WaveHealthy', data: { wave: wave.name } });
  if (failures.length > 0) {
    waitForChecks(decision, wave, failures);
    checkAgainIn(Math.min(UNHEALTHY_GAP_MS, soakGapMs(wave)));
    return false;
  }
  const end = Math.max(currentWave(decision.state)?.soakFrom ?? inputs.now, lastEndedAt) + soakMs;
  if (inputs.now >= end) return true;
  decision.wait('SOAK', `Wave ${wave.name} has to stay healthy for ${wave.soak}.`, end);
  checkAgainIn(soakGapMs(wave));
  decision.wakeIn(end - inputs.now);
  return false;
}
