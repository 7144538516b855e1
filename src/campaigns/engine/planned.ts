import { clusterKey } from '../../clusters/cluster-ref.js';
import { blocker, type Finding, warning } from '../../contract/problem.js';
import type { PlannedBatch, PlannedWave } from './events.js';

/** Puts the planned members in the place of the unplanned ones, and moves those that are left out. */
export function withBatch(wave: PlannedWave, { members, leftOut, needsApproval }: PlannedBatch): PlannedWave {
  const planned = new Map(members.map((member) => [member.key, member]));
  const gone = new Set(leftOut.map(({ cluster }) => clusterKey(cluster)));
  return {
    ...wave,
    members: wave.members.flatMap((member) => (gone.has(member.key) ? [] : (planned.get(member.key) ?? member))),
    leftOut: [...wave.leftOut, ...leftOut],
    approval: needsApproval ? 'policy' : wave.approval,
  };
}

/** Finds the waves that follow one with no cluster. */
export function untestedWaves(waves: PlannedWave[]): { wave: PlannedWave; finding: Finding }[] {
  return waves.flatMap((wave, index) => {
    const before = waves[index - 1];
    if (!before || before.members.length > 0 || wave.members.length === 0) return [];
    const message = `Wave ${before.name} has no cluster to test the change on, so wave ${wave.name} waits for approval.`;
    const hint = `Give wave ${before.name} a cluster that can take the change.`;
    return { wave, finding: warning('UNTESTED', message, hint) };
  });
}

/** `hint` stands when no cluster was even left out. */
export function nothingToDo(waves: PlannedWave[], hint = 'Check the patterns.'): Finding | undefined {
  if (waves.some(({ members }) => members.length > 0)) return undefined;
  const [first] = waves.flatMap(({ leftOut }) => leftOut);
  const example = first ? ` ${first.cluster.name}: ${first.reason.message}` : '';
  return blocker('NO_CLUSTERS', `No cluster can take the change.${example}`, first?.reason.hint ?? hint);
}
