import { formatDuration } from '../../../../contract/duration.js';
import { fail } from '../../../kit/moves.js';
import type { Step } from '../../../port/index.js';
import { conditionOf } from '../../client/wire.js';
import type { Machine, Rke2Snapshot } from '../snapshot.js';
import { type InPlaceMove, unready, wait } from './nodes.js';

/** Rancher reports a failing probe during an ordinary restart too, so only one that lasts this long is a failure. */
const KUBELET_STARTS_WITHIN_MS = 3 * 60_000;

interface ProbeNotes {
  probeFailsSince?: number | null;
}

/** Gives `move` unless Rancher's probe of the kubelet fails. Then it waits for that, and fails the step if it lasts. */
export function watchKubelet(
  move: InPlaceMove,
  machine: Machine,
  { from, to }: Step,
  { snapshot, notes, now }: { snapshot: Rke2Snapshot; notes: ProbeNotes; now: number },
): InPlaceMove<ProbeNotes> {
  const { name, object } = machine;
  const { status, message: said = '' } = conditionOf(object.status?.conditions, 'Reconciled') ?? {};
  if (status === 'True' || !/waiting for probes: .*\bkubelet\b/.test(said))
    return notes.probeFailsSince ? { ...move, notes: { probeFailsSince: null } } : move;
  const since = notes.probeFailsSince ?? now;
  if (now < since + KUBELET_STARTS_WITHIN_MS) {
    const message = `Waiting for ${name} to run with ${to} in place of ${from}: Rancher reports that its kubelet has not started.`;
    return { ...wait(message), notes: { probeFailsSince: since } };
  }
  const why = unready(snapshot, machine);
  const failure = fail(
    'NODE_FAILED',
    `The kubelet of ${name} does not start with ${to} in place of ${from}: Rancher has reported "${said}" for ${formatDuration(KUBELET_STARTS_WITHIN_MS)}${why ? `, and ${why}` : ''}.`,
    "The kubelet's log on the node says what it objects to. An upgrade with corrected flags can supersede this one.",
  );
  return { ...failure, notes: { probeFailsSince: null } };
}
