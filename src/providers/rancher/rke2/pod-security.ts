// On any update of a Cluster that names a pod security template, Rancher's webhook renders the template anew.
// If the template has been edited since, `machineSelectorFiles` changes with it, and the servers restart.
import { type Finding, warning } from '../../../contract/problem.js';
import { canonicalJson, sha256 } from '../../../platform/json.js';
import { type History, mayHaveLanded, type BoundStrategy, type StrategyPlan, type Move } from '../../port/index.js';
import type { Rke2Snapshot } from './snapshot.js';
import type { ApiWrite } from '../client/writes.js';

/** The Cluster as it was before the step's last patch. Both are empty once that patch has been checked. */
const NOTES = { files: 'selectorFiles', generation: 'selectorFilesGeneration' };

const templateWarning = ({ name }: Rke2Snapshot, template: string): Finding =>
  warning(
    'POD_SECURITY_TEMPLATE',
    `This change patches Cluster ${name}, and Rancher then renders its pod security template ${template} anew. If the template was edited since the Cluster was last saved, the servers restart with it, and Drover halts.`,
    'If it may have been, save the cluster in Rancher first, and let that roll finish.',
  );

const templateChanged = ({ name }: Rke2Snapshot, template: string): Move => ({
  do: 'fail',
  problem: {
    code: 'POD_SECURITY_CHANGED',
    message: `The pod security template ${template} was edited since Cluster ${name} was last saved, and Drover's patch made Rancher render it anew. machineSelectorFiles has changed, so Rancher restarts the servers with the new policy.`,
    hint: 'Check that the template is as you want it, and let any restart finish. Then retry.',
  },
});

/** Adds the warning and the halt to any mechanism. `patchesCluster` says whether a plan will. */
export function watchingPodSecurity(
  strategy: BoundStrategy,
  snapshot: Rke2Snapshot,
  patchesCluster: (plan: StrategyPlan, history: History) => boolean,
): BoundStrategy {
  const { spec, metadata } = snapshot.cluster;
  const template = spec.defaultPodSecurityAdmissionConfigurationTemplateName;
  if (!template) return strategy;
  const files = sha256(canonicalJson(spec.rkeConfig?.machineSelectorFiles ?? []));
  const generation = String(metadata.generation);
  const isPatch = ({ write }: { write: unknown }): boolean =>
    (write as Partial<ApiWrite>).path === snapshot.clusterPath;
  const noting = (move: Move, values: { files: string; generation: string }): Move => ({
    ...move,
    notes: { ...move.notes, [NOTES.files]: values.files, [NOTES.generation]: values.generation },
  });
  const checked = (move: Move): Move => noting(move, { files: '', generation: '' });

  return {
    ...strategy,
    plan(history) {
      const plan = strategy.plan(history);
      return patchesCluster(plan, history)
        ? { ...plan, findings: [...plan.findings, templateWarning(snapshot, template)] }
        : plan;
    },
    next(step, context) {
      const { notes, sent } = context;
      const hasMoved = !!notes[NOTES.generation] && notes[NOTES.generation] !== generation;
      const patch = sent.findLast(isPatch);
      // A repeat of a patch whose answer was lost is stale, although the first one landed.
      const landed = sent.some((one) => one.key === patch?.key && mayHaveLanded(one));
      if (hasMoved && landed && notes[NOTES.files] !== files) return checked(templateChanged(snapshot, template));
      const move = strategy.next(step, context);
      if (move.do === 'write' && isPatch(move)) return noting(move, { files, generation });
      return hasMoved ? checked(move) : move;
    },
  };
}
