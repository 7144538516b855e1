import { listSome } from '../../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../../contract/problem.js';
import { cordonOwner, isCordoned } from '../../../kubernetes/drain.js';
import type { ClusterView } from '../../../providers/port/index.js';
import type { Proposal } from '../rules.js';

function controlPlane({ controlPlane: { state, detail } }: ClusterView): Finding[] {
  if (state === 'ready') return [];
  const message = `The control plane is not ready: ${detail.replace(/\.$/, '')}.`;
  const hint =
    state === 'busy' ? 'The upgrade waits for it.' : 'Fix what the provider names; no node starts until it is ready.';
  return [warning('CONTROL_PLANE_BUSY', message, hint)];
}

function unhealthy({ nodes, vacancies }: ClusterView): Finding[] {
  const out = [
    ...nodes
      .filter(({ health }) => health !== 'ready')
      .map(({ name, detail }) => (detail ? `${name} (${detail})` : name)),
    ...vacancies.map(({ pool }) => `a missing node of pool "${pool}"`),
  ];
  const hint =
    'An outdated node that is down goes first. For any other the upgrade waits, so bring it back or remove it.';
  return out.length > 0 ? [warning('NODE_NOT_READY', `Out of service: ${listSome(out, 3)}.`, hint)] : [];
}

function cordoned({ nodes }: ClusterView): Finding[] {
  const names = nodes.filter(({ kube }) => kube && isCordoned(kube) && !cordonOwner(kube)).map(({ name }) => name);
  const hint = 'Find out why. Drover does not lift that cordon, but a node that is replaced comes back without it.';
  return names.length > 0 ? [warning('NODE_CORDONED', `Someone has cordoned ${listSome(names)}.`, hint)] : [];
}

/** A strategy that surges reports autoscaled pools itself, since it has to park them. */
function pools(proposal: Proposal): Finding[] {
  const touched = new Set(proposal.steps.flatMap(({ kind, pool }) => (kind === 'node' ? pool : [])));
  const unspared = new Set(
    proposal.steps.flatMap(({ kind, pool, spares }) => (kind === 'node' && !spares ? pool : [])),
  );
  const { capacity, autoscalerHint } = proposal.traits;
  const { view } = proposal.observation;
  return view.pools.flatMap(({ name, size, autoscaled }) => {
    if (!touched.has(name)) return [];
    // A pool of two lists one node while an earlier upgrade replaces the other.
    const isSingle = size + view.vacancies.filter(({ pool }) => pool === name).length === 1;
    const alone = blocker(
      'SINGLE_NODE_POOL',
      `Pool "${name}" has one node, and no spare is built: what can run only there is down until it is back.`,
      'Add a second node to the pool, set rollout.maxSurge on VPC, or accept SINGLE_NODE_POOL.',
    );
    const scaled = warning(
      'AUTOSCALED_POOL',
      `Pool "${name}" is autoscaled, so its nodes may come and go during the upgrade.`,
      autoscalerHint ?? 'Pause its autoscaling until the upgrade has ended.',
    );
    return [
      ...(isSingle && capacity === 'delete-first' && unspared.has(name) ? [alone] : []),
      ...(autoscaled && capacity !== 'surge' ? [scaled] : []),
    ];
  });
}

function idleSurge({ intent, traits }: Proposal): Finding[] {
  if (!intent.rollout?.maxSurge || traits.capacity === 'delete-first') return [];
  const message = 'rollout.maxSurge has no effect here: it is for IKS and ROKS on VPC.';
  return [warning('SURGE_IGNORED', message, 'Leave it out.')];
}

/** The findings that need nothing but the provider's view. */
export function reviewNodes(proposal: Proposal): Finding[] {
  const { view } = proposal.observation;
  return [...pools(proposal), ...idleSurge(proposal), ...controlPlane(view), ...unhealthy(view), ...cordoned(view)];
}
