import type { Change } from '../../../contract/changes.js';
import { partsOf } from '../../../contract/parts.js';
import type { SourceChange } from '../../../contract/plan.js';
import { blocker, type Finding } from '../../../contract/problem.js';
import type { Step } from '../../port/index.js';
import { type Edit, valueOf } from './edit.js';
import { configFindings, rollFindings, unmanagedList } from './findings.js';
import { groupsOf } from './groups.js';
import { isHeld } from './holds.js';
import { cloudList, entryNamed, type HostedSnapshot, wantedList } from './snapshot.js';
import { type ChangePlan, refuse } from './steps.js';
import { type HostedPlanInputs, LIST_HOLD, VERSION_HOLD } from './stored.js';
import { type Cloud, CLOUDS } from './wire.js';

export const changesOf = (cloud: Cloud): Change['type'][] =>
  cloud === 'eks' ? ['kubernetes-version', 'image'] : ['kubernetes-version'];

function notRead({ cloud, name, upstream }: HostedSnapshot): Finding | undefined {
  if (upstream?.kubernetesVersion) return undefined;
  const hint = "Wait until the cluster is active in Rancher, or fix the cluster's cloud credential.";
  return blocker('CLUSTER_NOT_READ', `Rancher has not read ${name} from ${CLOUDS[cloud].title} yet.`, hint);
}

export function unsupportedChange({ type }: Change, snapshot: HostedSnapshot): Finding {
  const { cloud } = snapshot;
  const message = `Rancher offers no way to make a change of type ${type} on ${CLOUDS[cloud].title}.`;
  return notRead(snapshot) ?? blocker('UNSUPPORTED_CHANGE', message, `Use ${changesOf(cloud).join(' or ')}.`);
}

/** A field that is null in Rancher belongs to the cloud's own Terraform resource. */
function sourceChangeOf(step: Step<Edit>, inputs: HostedPlanInputs): SourceChange {
  const { snapshot } = inputs;
  const { cloud, config, upstream, name } = snapshot;
  const inRancher = (attribute: string): Pick<SourceChange, 'resource' | 'attribute'> => ({
    resource: `rancher2_cluster.${name}`,
    attribute: `${cloud}_config_v2.${attribute}`,
  });
  if (!step.data) {
    const [resource, attribute] = {
      eks: ['aws_eks_cluster', 'version'] as const,
      aks: ['azurerm_kubernetes_cluster', 'kubernetes_version'] as const,
      gke: ['google_container_cluster', 'min_master_version'] as const,
    }[cloud];
    const managed = config.kubernetesVersion != null && !isHeld(inputs, VERSION_HOLD);
    const place = managed ? inRancher('kubernetes_version') : { resource: `${resource}.${name}`, attribute };
    return { ...place, from: upstream?.kubernetesVersion, to: step.to };
  }
  const { group, field, to } = step.data;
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
    wantedList(snapshot) && !isHeld(inputs, LIST_HOLD)
      ? inRancher(`${cloud === 'eks' ? 'node_groups' : 'node_pools'}["${group}"].${attribute}`)
      : { resource: `${resource}.${group}`, attribute };
  return { ...place, from: valueOf(cloud, entryNamed(cloud, cloudList(snapshot), group), field) ?? null, to };
}

/** Adds what every hosted plan needs to the steps of one kind of change. */
export function planHosted<Inputs extends HostedPlanInputs, Pinned>(
  inputs: Inputs,
  planChange: (inputs: Inputs) => ChangePlan<Pinned>,
): ChangePlan<Pinned> {
  const { goal, snapshot } = inputs;
  const unsupported = partsOf(goal.change).find(({ type }) => !changesOf(snapshot.cloud).includes(type));
  const refusal = unsupported ? unsupportedChange(unsupported, snapshot) : notRead(snapshot);
  const plan = refusal ? refuse(refusal) : planChange(inputs);
  const { steps } = plan;
  const findings = [...plan.findings];
  const rolled = groupsOf(snapshot).filter(({ name }) => steps.some(({ pool }) => pool === name));
  if (steps.length > 0)
    findings.push(
      ...configFindings(
        snapshot,
        steps.some(({ kind }) => kind === 'control-plane'),
      ),
    );
  if (rolled.length > 0) findings.push(...rollFindings(rolled, goal, snapshot));
  if (rolled.length > 0 && isHeld(inputs, LIST_HOLD) && wantedList(snapshot)) findings.push(unmanagedList(snapshot));
  const undone = steps.find(({ key, from, to }) => from !== to && inputs.completed.includes(key));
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
  const sourceChanges = [...lastOfEach.values()].map((step) => sourceChangeOf(step, inputs));
  return { ...plan, findings, sourceChanges, adoptsHolds: true };
}
