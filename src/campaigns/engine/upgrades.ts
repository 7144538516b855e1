import type { Actor } from '../../contract/event.js';
import { listSome } from '../../contract/nearest.js';
import { partOf } from '../../contract/parts.js';
import { traitsOf } from '../../providers/catalog.js';
import { actionsOf } from '../../upgrades/domain/commands.js';
import { statusOf, type UpgradeState } from '../../upgrades/domain/state.js';
import { presentUpgrade } from '../../upgrades/http/present.js';
import type { DecisionBuilder, Relayed } from './decision-builder.js';
import type { ReconcileInputs } from './reconcile-inputs.js';
import { approverOf, type CampaignState, memberOf } from './state.js';
import { cannotPin, patchOf } from './tested.js';

// An upgrade wakes its campaign when its status changes. Polling makes up for a wake-up that a crash lost.
const WHILE_RUNNING_MS = 300_000;
const WHILE_WAITING_MS = 3_600_000;
const WHILE_DUE_MS = 30_000;

async function versionsTested({ cluster, intent, finished }: UpgradeState, inputs: ReconcileInputs): Promise<string[]> {
  if (!cannotPin(cluster, intent.change)) return [];
  const reached = finished.flatMap(({ step, result }) =>
    // A worker that also got an operating system names that first.
    result && step.kind === 'control-plane' ? patchOf(result) : (result?.split(', ').at(-1) ?? []),
  );
  if (reached.length > 0 || !partOf(intent.change, 'patch')) return reached;
  // A cluster that was already up to date vouches for what it runs.
  const seen = await inputs.observe(cluster);
  const nodes = typeof seen === 'string' ? [] : seen.view.nodes;
  return nodes.flatMap(({ pool, version }) => ((intent.pools?.includes(pool) ?? true) && version) || []);
}

/** Records what has become of the campaign's upgrades, and returns those that have not ended. */
export async function follow(decision: DecisionBuilder): Promise<UpgradeState[]> {
  for (const upgrade of decision.inputs.upgrades) {
    const { id, clusterKey: cluster, ended } = upgrade;
    const member = memberOf(decision.state, cluster);
    if (!member?.upgrade) decision.record({ type: 'ClusterStarted', data: { cluster, upgrade: id } });
    if (!ended || member?.ended) continue;
    const { progress, sourceChanges } = presentUpgrade(upgrade, null);
    const { resolution, intent } = upgrade;
    const pinned = traitsOf(upgrade.cluster, intent.change.type).sharePin?.(upgrade.pinned, undefined);
    const resolved = { pinned, newest: resolution?.newest, sourceChanges };
    if (resolution?.goesOnTo && ended.status === 'succeeded') {
      decision.record({ type: 'ClusterAdvanced', data: { cluster, upgrade: id, ...resolved } });
      continue;
    }
    const versions = ended.status === 'aborted' ? [] : [...new Set(await versionsTested(upgrade, decision.inputs))];
    decision.record({
      type: 'ClusterEnded',
      data: { cluster, status: ended.status, progress, versions, ...resolved },
    });
  }
  const open = decision.inputs.upgrades.filter(({ ended }) => !ended);
  if (open.some((upgrade) => statusOf(upgrade) === 'running')) decision.poll(WHILE_RUNNING_MS);
  else if (open.length > 0) decision.poll(WHILE_WAITING_MS);
  return open;
}

function owed(state: CampaignState, upgrade: UpgradeState): [Relayed, Actor] | undefined {
  const { abortedBy, pause, caller } = state;
  const approver = approverOf(state, upgrade.clusterKey);
  const unwanted = abortedBy ?? (memberOf(state, upgrade.clusterKey)?.skipped ? caller.actor : undefined);
  if (unwanted) return upgrade.abort ? undefined : ['abort', unwanted];
  if (pause && !pause.resumedBy) return ['pause', pause.by];
  if (pause?.resumedBy && upgrade.pause && !pause.alreadyPaused.includes(upgrade.id))
    return ['resume', pause.resumedBy];
  return approver && ['approve', approver];
}

/** Forwards the campaign's commands to its upgrades, in the name of the person who gave them. */
export function relay(decision: DecisionBuilder, open: UpgradeState[]): void {
  let resumeOwed = false;
  for (const upgrade of open) {
    const [command, actor] = owed(decision.state, upgrade) ?? [];
    resumeOwed ||= command === 'resume';
    if (command && actor && actionsOf(upgrade).some(({ name }) => name === command))
      decision.effects.push({ do: 'relay', command, upgrade: upgrade.id, actor });
  }
  if (decision.state.pause?.resumedBy && !resumeOwed) decision.record({ type: 'CampaignUpgradesResumed', data: {} });
}

/** Says what the upgrades that have not ended are doing. */
export function waitForUpgrades(decision: DecisionBuilder, open: UpgradeState[], then = ''): void {
  const running = open.filter((upgrade) => statusOf(upgrade) === 'running');
  const [first] = open;
  if (running.length > 0 || !first?.waiting || first.pause) {
    const paused = running.length === 0 && open.every(({ pause }) => pause);
    const names = listSome((running.length > 0 ? running : open).map(({ cluster }) => cluster.name));
    if (paused) return decision.wait('UPGRADE_PAUSED', `The upgrade of ${names} is paused.${then}`);
    // A new upgrade finds its reason to wait without a change of status, which would wake the campaign.
    if (running.length === 0) decision.wakeIn(Math.max(1000, decision.inputs.now - (first?.submittedAt ?? 0)));
    return decision.wait('UPGRADING', `Upgrading ${names}.${then}`);
  }
  const { reason, message, until, since } = first.waiting;
  // An upgrade goes from one wait to the next without a change of status, so the campaign looks again when that is likely.
  const { now } = decision.inputs;
  const endsAt = until ? Date.parse(until) : undefined;
  const isDue = reason === 'QUEUED' || (endsAt !== undefined && endsAt <= now);
  const gapMs = Math.max(1000, Math.abs(now - (endsAt ?? since)));
  decision.wakeIn(isDue ? Math.min(gapMs, WHILE_DUE_MS) : gapMs);
  decision.wait(reason, `${first.cluster.name} (upgrade ${first.id}): ${message}${then}`, until);
}
