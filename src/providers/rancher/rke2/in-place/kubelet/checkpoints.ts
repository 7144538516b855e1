import { blocker, type Finding, warning } from '../../../../../contract/problem.js';
import type { History } from '../../../../port/index.js';
import type { Machine } from '../../snapshot.js';
import { valuesOf } from '../flags.js';
import { namesOf } from '../nodes.js';
import type { Target } from './target.js';

/** Each manager keeps its policy in a file on the node, and a kubelet exits when that differs from its flag. */
const MANAGERS = [
  { flag: 'cpu-manager-policy', byDefault: 'none', file: 'cpu_manager_state' },
  { flag: 'memory-manager-policy', byDefault: 'None', file: 'memory_manager_state' },
];

/** `machines` are those that are to be restarted. A machine that joins later has no such file yet. */
export function checkpointFindings(target: Target, machines: Machine[], { proved }: History): Finding[] {
  // A proved node shows that somebody deletes the file, and a revert must stay possible, so both only get a warning.
  const finding = target.takeBack || proved.length > 0 ? warning : blocker;
  return MANAGERS.flatMap(({ flag, byDefault, file }) => {
    const policyIn = (flags: string[]): string => valuesOf(flags).get(flag) ?? byDefault;
    const changing = machines.filter(
      (machine) =>
        target.namesFor(machine).includes(flag) &&
        policyIn(target.running(machine) ?? target.configured(machine)) !== policyIn(target.wanted(machine)),
    );
    if (!changing[0]) return [];
    const path = `${valuesOf(target.wanted(changing[0])).get('root-dir') ?? '/var/lib/kubelet'}/${file}`;
    return finding(
      'STALE_KUBELET_CHECKPOINT',
      `${flag} changes on ${namesOf(changing)}. A kubelet does not start with another policy until ${path} is deleted on its node.`,
      'Drover cannot delete it. Give the flag to a new pool in Rancher, whose machines start without the file. Or delete it on each node as its turn comes, and accept STALE_KUBELET_CHECKPOINT.',
    );
  });
}
