// On any update of a Cluster that names a pod security template, Rancher's webhook renders the template anew.
// If the template has been edited since, `machineSelectorFiles` changes with it, and the servers restart.
import { type Finding, warning } from '../../../contract/problem.js';
import { canonicalJson, sha256 } from '../../../platform/json.js';
import { fail } from '../../kit/moves.js';
import { type History, mayHaveLanded, type BoundStrategy, type StrategyPlan, type Move } from '../../port/index.js';
import type { Rke2Snapshot } from './snapshot.js';

/** These describe the Cluster before the step's last patch. Both are emptied once that patch has been checked. */
type Notes = Record<'selectorFiles' | 'selectorFilesGeneration', string>;
const CHECKED: Notes = { selectorFiles: '', selectorFilesGeneration: '' };

const noting = <Write>(move: Move<Write>, notes: Notes): Move<Write> => ({
  ...move,
  notes: { ...move.notes, ...notes },
});

const templateWarning = ({ name }: Rke2Snapshot, template: string): Finding =>
  warning(
    'POD_SECURITY_TEMPLATE',
    `This change patches Cluster ${name}, and Rancher then renders its pod security template ${template} anew. If the template was edited since the Cluster was last saved, the servers restart with it, and Drover halts.`,
    'If it may have been, save the cluster in Rancher first, and let that roll finish.',
  );

const templateChanged = ({ name }: Rke2Snapshot, template: string): Move<never> =>
  fail(
    'POD_SECURITY_CHANGED',
    `The pod security template ${template} was edited since Cluster ${name} was last saved, and Drover's patch made Rancher render it anew. machineSelectorFiles has changed, so Rancher restarts the servers with the new policy.`,
    'Check that the template is as you want it, and let any restart finish. Then retry.',
  );

/** Makes a strategy warn of this in a plan that patches the Cluster, and halt if a patch changes those files. */
export function watchingPodSecurity<Write extends object>(
  strategy: BoundStrategy<Write>,
  snapshot: Rke2Snapshot,
  patchesCluster: (plan: StrategyPlan, history: History) => boolean,
): BoundStrategy<Write> {
  const { spec, metadata } = snapshot.cluster;
  const template = spec.defaultPodSecurityAdmissionConfigurationTemplateName;
  if (!template) return strategy;
  const files = sha256(canonicalJson(spec.rkeConfig?.machineSelectorFiles ?? []));
  const generation = String(metadata.generation);
  const isPatch = ({ write }: { write: Write }): boolean => 'path' in write && write.path === snapshot.clusterPath;

  return {
    ...strategy,
    plan(history) {
      const plan = strategy.plan(history);
      return patchesCluster(plan, history)
        ? { ...plan, findings: [...plan.findings, templateWarning(snapshot, template)] }
        : plan;
    },
    next(step, context) {
      const { sent } = context;
      const { selectorFiles, selectorFilesGeneration }: Partial<Notes> = context.notes;
      const hasMoved = !!selectorFilesGeneration && selectorFilesGeneration !== generation;
      const patch = sent.findLast(isPatch);
      // A repeat of a patch whose answer was lost is stale, although the first one landed.
      const landed = sent.some((one) => one.key === patch?.key && mayHaveLanded(one));
      if (hasMoved && landed && selectorFiles !== files) return noting(templateChanged(snapshot, template), CHECKED);
      const move = strategy.next(step, context);
      if (move.do === 'write' && isPatch(move))
        return noting(move, { selectorFiles: files, selectorFilesGeneration: generation });
      return hasMoved ? noting(move, CHECKED) : move;
    },
  };
}
