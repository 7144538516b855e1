import type { Change } from '../../../contract/changes.js';
import type { SourceChange } from '../../../contract/plan.js';
import { blocker } from '../../../contract/problem.js';
import type { Goal, History, StrategyPlan, Step } from '../../port/index.js';
import { type Edit, valueOf } from './edit.js';
import { configFindings, rollFindings, unmanagedList } from './findings.js';
import { groupsOf } from './groups.js';
import { isHeld, LIST_HOLD, VERSION_HOLD } from './holds.js';
import { planImage } from './plan-image.js';
import { planVersion } from './plan-version.js';
import { cloudList, entryNamed, type HostedSnapshot, wantedList } from './snapshot.js';
import { type Draft, refuse } from './steps.js';
import { type Cloud, CLOUDS } from './wire.js';

export const changesOf = (cloud: Cloud): Change['type'][] =>
  cloud === 'eks' ? ['kubernetes-version', 'image'] : ['kubernetes-version'];

function draftOf(goal: Goal, snapshot: HostedSnapshot, history: History): Draft {
  const { change } = goal;
  const { cloud, name, upstream } = snapshot;
  const { title } = CLOUDS[cloud];
  if (!upstream?.kubernetesVersion) {
    const hint = "Wait until the cluster is active in Rancher, or mend the cluster's cloud credential.";
    return refuse(blocker('CLUSTER_NOT_READ', `Rancher has not read ${name} from ${title} yet.`, hint));
  }
  if (change.type === 'kubernetes-version') return planVersion(change, goal, snapshot, history);
  if (change.type === 'image' && cloud === 'eks') return planImage(change, goal, snapshot, history);
  const message = `Rancher offers no way to make a change of type ${change.type} on ${title}.`;
  return refuse(blocker('UNSUPPORTED_CHANGE', message, `Use ${changesOf(cloud).join(' or ')}.`));
}

/** A field that is null in Rancher belongs to the cloud's own Terraform resource. */
function sourceChangeOf(step: Step, snapshot: HostedSnapshot, history: History): SourceChange {
  const { cloud, config, upstream, name } = snapshot;
  const inRancher = (attribute: string): Pick<SourceChange, 'resource' | 'attribute'> => ({
    resource: `rancher2_cluster.${name}`,
    attribute: `${cloud}_config_v2.${attribute}`,
  });
  if (step.kind === 'control-plane') {
    const [resource, attribute] = {
      eks: ['aws_eks_cluster', 'version'] as const,
      aks: ['azurerm_kubernetes_cluster', 'kubernetes_version'] as const,
      gke: ['google_container_cluster', 'min_master_version'] as const,
    }[cloud];
    const managed = config.kubernetesVersion != null && !isHeld(history, VERSION_HOLD);
    const place = managed ? inRancher('kubernetes_version') : { resource: `${resource}.${name}`, attribute };
    return { ...place, from: upstream?.kubernetesVersion, to: step.to };
  }
  const { group, field, to } = step.data as Edit;
  const attribute = {
    version: cloud === 'aks' ? 'orchestrator_version' : 'version',
    imageId: 'image_id',
    'launchTemplate.version': 'launch_template.version',
  }[field];
  const resource = {
    eks: 'aws_eks_node_group',
    aks: 'azurerm_kubernetes_cluster_node_pool',
    gke: 'google_container_node_pool',
  }[cloud];
  const place =
    wantedList(snapshot) && !isHeld(history, LIST_HOLD)
      ? inRancher(`${cloud === 'eks' ? 'node_groups' : 'node_pools'}["${group}"].${attribute}`)
      : { resource: `${resource}.${group}`, attribute };
  return { ...place, from: valueOf(cloud, entryNamed(cloud, cloudList(snapshot), group), field) ?? null, to };
}

export function planHosted(goal: Goal, snapshot: HostedSnapshot, history: History): StrategyPlan {
  const draft = draftOf(goal, snapshot, history);
  const { steps } = draft;
  const findings = [...draft.findings];
  const rolled = groupsOf(snapshot).filter(({ name }) => steps.some(({ pool }) => pool === name));
  if (steps.length > 0)
    findings.push(
      ...configFindings(
        snapshot,
        steps.some(({ kind }) => kind === 'control-plane'),
      ),
    );
  if (rolled.length > 0) findings.push(...rollFindings(rolled, goal, snapshot));
  if (rolled.length > 0 && isHeld(history, LIST_HOLD) && wantedList(snapshot)) findings.push(unmanagedList(snapshot));
  const undone = steps.find(({ key, from, to }) => from !== to && history.completed.includes(key));
  if (undone && snapshot.nodes) {
    findings.unshift(
      blocker(
        'CHANGE_PUT_BACK',
        `Drover brought ${undone.name} to ${undone.to}, and it is on ${undone.from} again.`,
        'Find out who put it back, such as Terraform, and change it there. Then abort this upgrade and submit it again.',
      ),
    );
  }
  const lastOfEach = new Map(steps.map((step) => [step.node, step]));
  const sourceChanges = [...lastOfEach.values()].map((step) => sourceChangeOf(step, snapshot, history));
  return { ...draft, findings, sourceChanges, adoptsHolds: true };
}
