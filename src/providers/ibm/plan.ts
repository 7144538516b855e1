import { listSome } from '../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../contract/problem.js';
import type { Goal, History, MechanismPlan, Step } from '../port.js';
import type { Reading, Worker } from './reading.js';
import { compareMinors, compareVersions, minorOf, parseVersion, type Version } from './version.js';

/** How many minors a worker may lag behind its master. */
const SKEW = 2;

export interface WorkerStepData {
  poolId: string;
  /** The minor that the worker must end on. */
  minor: string;
  /** The fix pack that it must have left behind, where IBM is known to have a newer one. */
  newerThan?: string;
}

const versionOf = (worker: Worker): Version | undefined => worker.actual ?? worker.desired;
const blocked = (finding: Finding): MechanismPlan => ({ steps: [], findings: [finding] });
const isChosen = (worker: Worker, { pools }: Goal): boolean => pools?.includes(worker.pool) ?? true;

function workerStep(worker: Worker, from: string, to: string, data: Omit<WorkerStepData, 'poolId'>): Step {
  return {
    key: `${worker.id}@${data.minor}`,
    kind: 'node',
    stage: data.minor,
    name: worker.id,
    action: 'replace',
    node: worker.id,
    pool: worker.pool,
    zone: worker.zone,
    parallel: true,
    from,
    to,
    data: { ...data, poolId: worker.poolId } satisfies WorkerStepData,
  };
}

export function autobalanceOff(
  { pools }: Reading,
  pool: string | undefined,
  zone?: string | null,
): Finding | undefined {
  const zones = pools.find(({ poolName }) => poolName === pool)?.zones ?? [];
  if (!zones.some(({ id, autobalanceEnabled }) => autobalanceEnabled === false && (!zone || id === zone)))
    return undefined;
  return blocker(
    'AUTOBALANCE_OFF',
    `Pool "${pool}" has auto-rebalance off, so IBM would delete a worker and create none in its place.`,
    `Turn it back on with: ibmcloud ks worker-pool rebalance --cluster CLUSTER --worker-pool ${pool}`,
  );
}

function unreachableVersion(wanted: Version, master: Version, { offered, cluster }: Reading): Finding | undefined {
  const choices = offered
    .filter((version) => compareMinors(version, master) >= 0)
    .sort(compareMinors)
    .map(minorOf);
  const hint = `Choose one of ${choices.join(', ')}.`;
  const direction = compareMinors(wanted, master);
  if (direction < 0) {
    return blocker(
      'VERSION_DOWNGRADE',
      `Cluster ${cluster.name} runs ${master.text}, and Kubernetes cannot go back to ${wanted.text}.`,
      hint,
    );
  }
  if (direction > 0 && (wanted.major !== master.major || !choices.includes(minorOf(wanted)))) {
    return blocker(
      'UNKNOWN_VERSION',
      `IBM Cloud does not offer version ${wanted.text} for cluster ${cluster.name}.`,
      hint,
    );
  }
  return undefined;
}

/** The master goes minor by minor. A worker is replaced only where the next minor would leave it too far behind, and at the end. */
function planVersion(wanted: Version, master: Version, goal: Goal, reading: Reading): MechanismPlan {
  const unreachable = unreachableVersion(wanted, master, reading);
  if (unreachable) return blocked(unreachable);
  const label = (minor: number): string => minorOf({ major: master.major, minor });
  const workers = reading.workers.flatMap((worker) => {
    const version = versionOf(worker);
    return version && worker.phase !== 'leaving' ? [{ worker, minor: version.minor, text: version.text }] : [];
  });
  const steps: Step[] = [];
  const raise = (below: number, to: number): void => {
    for (const entry of workers.filter(({ worker, minor }) => minor < below && isChosen(worker, goal))) {
      steps.push(workerStep(entry.worker, entry.text, label(to), { minor: label(to) }));
      Object.assign(entry, { minor: to, text: label(to) });
    }
  };
  for (let minor = master.minor + 1; minor <= wanted.minor; minor += 1) {
    raise(minor - SKEW, minor - 1);
    const from = minor - 1 === master.minor ? master.text : label(minor - 1);
    const key = `master@${label(minor)}`;
    steps.push({
      key,
      kind: 'control-plane',
      stage: key,
      name: 'control plane',
      action: 'update',
      from,
      to: label(minor),
    });
  }
  raise(wanted.minor, wanted.minor);
  const leftBehind = [
    ...new Set(workers.filter(({ minor }) => minor < wanted.minor - SKEW).map(({ worker }) => worker.pool)),
  ];
  if (leftBehind.length === 0 || wanted.minor === master.minor) return { steps, findings: [] };
  const message = `Workers of ${listSome(leftBehind)} would be more than ${SKEW} minors behind a master on ${minorOf(wanted)}.`;
  return {
    steps,
    findings: [blocker('VERSION_SKEW', message, 'Add those pools to the intent, or upgrade them first.')],
  };
}

function planPatch(master: Version, goal: Goal, reading: Reading, { proved }: History): MechanismPlan {
  // A fix pack that IBM publishes in mid-rollout does not send finished workers round again.
  const done = new Set(proved);
  const chosen = reading.workers.filter(
    (worker) => isChosen(worker, goal) && worker.phase !== 'leaving' && !done.has(worker.id),
  );
  const steps = chosen.flatMap((worker) => {
    const version = versionOf(worker);
    if (!version) return [];
    const minor = minorOf(version);
    if (worker.target && compareMinors(worker.target, version) === 0) {
      const behind = compareVersions(version, worker.target) < 0;
      return behind ? [workerStep(worker, version.text, worker.target.text, { minor, newerThan: version.text })] : [];
    }
    const offered = reading.offered.find((known) => compareMinors(known, version) === 0);
    return offered && (offered.patch ?? 0) > (version.patch ?? 0)
      ? [workerStep(worker, version.text, offered.text, { minor })]
      : [];
  });
  const lagging = chosen.filter(({ actual }) => actual && compareMinors(actual, master) < 0).map(({ id }) => id);
  const note = warning(
    'WORKERS_ON_OLDER_MINOR',
    `${listSome(lagging, 3)} run an older minor than the master, and keep it. IBM names no fix pack for it, so only the patch number is compared.`,
    `To bring them level, ask for version ${minorOf(master)}.`,
  );
  return { steps, findings: lagging.length > 0 ? [note] : [] };
}

export function planIks(goal: Goal, reading: Reading, history: History): MechanismPlan {
  const { change } = goal;
  const master = reading.master.version;
  if (!master)
    return blocked(
      blocker(
        'CLUSTER_NOT_READY',
        `Cluster ${reading.cluster.name} reports no version yet.`,
        'Wait until it is deployed.',
      ),
    );
  const wanted = change.type === 'kubernetes-version' ? parseVersion(change.version) : undefined;
  const plan = wanted ? planVersion(wanted, master, goal, reading) : planPatch(master, goal, reading, history);
  const pools = new Set(plan.steps.flatMap(({ pool }) => pool ?? []));
  return {
    ...plan,
    findings: [...plan.findings, ...[...pools].flatMap((pool) => autobalanceOff(reading, pool) ?? [])],
  };
}
