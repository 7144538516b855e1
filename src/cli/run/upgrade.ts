import type { Plan } from '../../contract/plan.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { Client } from '../client.js';
import { canAsk, confirm } from '../confirm.js';
import { EXIT, refusedInput } from '../failure.js';
import { print, show, tell } from '../output.js';
import { blockersOf, renderPlan } from '../render.js';
import { showOutcome, type WaitOption } from '../watch.js';

export interface UpgradeFlags extends WaitOption {
  kubeVersion?: string;
  patch?: boolean;
  image?: string;
  kubeletArg?: string[];
  olderThan?: string;
  node?: string[];
  pool?: string[];
  maxUnavailable?: string;
  maxSurge?: string;
  window?: string;
  ticket?: string;
  reason?: string;
  accept?: string[];
  supersedes?: string;
  dryRun?: boolean;
  yes?: boolean;
}

function changeOf({ kubeVersion, patch, image, kubeletArg, olderThan, node }: UpgradeFlags): object {
  if (olderThan !== undefined && node) throw refusedInput('Give either --older-than or --node.');
  const changes = [
    kubeVersion !== undefined && { type: 'kubernetes-version', version: kubeVersion },
    patch && { type: 'patch' },
    image !== undefined && { type: 'image', image },
    kubeletArg && { type: 'kubelet-args', set: kubeletArg },
    (olderThan ?? node) !== undefined && { type: 'recycle', olderThan, nodes: node },
  ].filter(Boolean);
  const [change, another] = changes;
  if (!change)
    throw refusedInput('Give one or more of --kube-version, --patch, --image, --kubelet-arg, --older-than and --node.');
  return another ? { type: 'combined', changes } : change;
}

/** Anything but a count is passed on as text, for the server to take or to refuse. */
const countOf = (given: string | undefined): number | string | undefined =>
  given !== undefined && /^\d+$/.test(given) ? Number(given) : given;

const rolloutOf = ({ maxUnavailable, maxSurge }: UpgradeFlags): object | undefined =>
  (maxUnavailable ?? maxSurge) === undefined
    ? undefined
    : { maxUnavailable: countOf(maxUnavailable), maxSurge: countOf(maxSurge) };

export async function runUpgrade(cluster: string, flags: UpgradeFlags): Promise<void> {
  const { pool: pools, window, ticket, reason, accept, supersedes, json, yes } = flags;
  const intent = {
    cluster,
    change: changeOf(flags),
    pools,
    window,
    ticket,
    reason,
    accept,
    supersedes,
    rollout: rolloutOf(flags),
  };
  const client = new Client();
  if (flags.dryRun || !(yes && json)) {
    const plan = await client.send<Plan>('POST', '/v1/plans', intent);
    const blocked = blockersOf(plan.findings).length > 0;
    if (blocked) process.exitCode = EXIT.refused;
    const nothingToAsk = canAsk() && !yes && plan.steps.length === 0 && !supersedes;
    if (blocked || flags.dryRun || nothingToAsk) return show(flags, plan, renderPlan);
    (json || !yes ? tell : print)(...renderPlan(plan), '');
  }
  if (!yes) {
    if (!canAsk())
      throw refusedInput('There is no terminal to ask on, so nothing was started. Pass --yes to start the upgrade.');
    if (!(await confirm('Start this upgrade?'))) {
      process.exitCode = EXIT.failed;
      return tell('Nothing was started.');
    }
  }
  await showOutcome(client, await client.send<Upgrade>('POST', '/v1/upgrades', intent), flags);
}
