import { z } from 'zod';
import type { ChangeOf } from '../../../contract/changes.js';
import { listSome } from '../../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../../contract/problem.js';
import { minorOf } from '../../../contract/versions.js';
import type { PlanInputs } from '../../kit/strategy.js';
import { compareVersions, minorNumber } from '../../kit/versions.js';
import type { Step } from '../../port/index.js';
import type { Edit } from './edit.js';
import { ignoredEdit, obeys } from './findings.js';
import { type Group, groupsOf } from './groups.js';
import { controlPlaneVersion, type HostedSnapshot } from './snapshot.js';
import { chosenGroups, type ChangePlan, groupStep, idOfGroup, isDone, refuse, stuckGroup } from './steps.js';
import type { HostedTypes } from './stored.js';
import { EKS_MINORS_AT_ONCE } from './traits.js';
import { hasReached, isWithin, newestWithin } from './versions.js';
import { CLOUDS } from './wire.js';

/** The exact version of each control-plane step, as resolved at submission. */
export const versionPinSchema = z.array(z.string()).nullish();

export type VersionTypes = HostedTypes<ChangeOf<'kubernetes-version'>, z.infer<typeof versionPinSchema>>;

const EXAMPLES = { eks: '1.35', aks: '1.35.2', gke: '1.35.2-gke.1100' };
const EXACT = { eks: /^\d+\.\d+$/, aks: /^\d+\.\d+\.\d+$/, gke: /^\d+\.\d+\.\d+-gke\.\d+$/ };
const UNLISTED = {
  eks: 'every version',
  aks: 'versions that have only long-term support',
  gke: 'versions that only a release channel has',
};

/** Gives each control-plane step an exact version, since Rancher would send GKE an alias such as 1.35 again and again. */
function route(current: string, wanted: string, { cloud, offered }: HostedSnapshot): string[] | Finding {
  const { title } = CLOUDS[cloud];
  const [major] = wanted.split('.');
  const between = Array.from(
    { length: Math.max(0, minorNumber(wanted) - minorNumber(current) - 1) },
    (_, index) => `${major}.${minorNumber(current) + index + 1}`,
  );
  const hops: string[] = [];
  for (const hop of [wanted, ...between]) {
    const exact = EXACT[cloud].test(hop) ? hop : newestWithin(offered ?? [], hop);
    if (!exact && offered) {
      const newer = offered.filter((version) => compareVersions(version, current) > 0).sort(compareVersions);
      const choice = newer.length > 0 ? `It offers ${listSome(newer, 8)}.` : `It offers nothing newer than ${current}.`;
      return blocker(
        'VERSION_UNAVAILABLE',
        `Rancher's list of the versions of ${title} has no ${hop}.`,
        `${choice} The list leaves out ${UNLISTED[cloud]}: for one of those give the exact version, one minor at a time.`,
      );
    }
    if (!exact) {
      return blocker(
        'EXACT_VERSION_NEEDED',
        `Rancher would not list the versions of ${title}, so ${hop} cannot be turned into an exact version.`,
        `Give one such as ${EXAMPLES[cloud]}, one minor at a time, or give Drover's Rancher user update on clusters.management.cattle.io.`,
      );
    }
    hops.push(exact);
  }
  return hops.sort(compareVersions);
}

function unlistedVersions(hops: string[], { cloud, offered }: HostedSnapshot): Finding[] {
  const { title } = CLOUDS[cloud];
  return hops
    .filter((hop) => offered && !offered.includes(hop))
    .map((hop) =>
      warning(
        'VERSION_UNLISTED',
        `Rancher's list of the versions of ${title} has no ${hop}, but it leaves out ${UNLISTED[cloud]}.`,
        `Check that ${title} offers it for this cluster. If ${title} refuses it, the upgrade halts there, and the steps before it stay done.`,
      ),
    );
}

/** The intents that together bring a cluster with several kinds of group to a version. */
function sequence(wanted: string, groups: Group[]): string {
  const names = (kind: Group['kind']): string[] =>
    groups.filter((group) => group.kind === kind).map(({ name }) => name);
  const stock = names('stock-ami');
  const intents = [
    stock.length > 0
      ? `change {type: kubernetes-version, version: "${wanted}"} with pools: [${stock.join(', ')}]`
      : `change {type: kubernetes-version, version: "${wanted}", scope: control-plane}`,
    ...names('custom-ami').map((name) => `change {type: image, image: <an AMI for ${wanted}>} with pools: [${name}]`),
    ...names('user-template').map(
      (name) =>
        `change {type: image, launchTemplateVersion: <a version with an AMI for ${wanted}>} with pools: [${name}]`,
    ),
    ...names('no-template').map((name) => `update ${name} in AWS`),
  ];
  return `To reach ${wanted}, in this order: ${intents.map((intent, index) => `(${index + 1}) ${intent}`).join('; ')}.`;
}

function refusalOf(current: string, wanted: string, { cloud }: HostedSnapshot): Finding | undefined {
  const { title } = CLOUDS[cloud];
  if (cloud === 'eks' && !EXACT.eks.test(wanted))
    return blocker(
      'VERSION_UNAVAILABLE',
      `EKS picks the patch itself, so it cannot be asked for ${wanted}.`,
      `Use ${minorOf(wanted)}.`,
    );
  if (!isWithin(current, wanted) && compareVersions(current, wanted) > 0)
    return blocker(
      'DOWNGRADE',
      `The control plane runs ${current}, and ${title} cannot go back to ${wanted} through Rancher.`,
      `Use ${minorOf(current)} or later.`,
    );
  if (
    wanted.split('.')[0] !== current.split('.')[0] ||
    (cloud === 'eks' && minorNumber(wanted) - minorNumber(current) > EKS_MINORS_AT_ONCE)
  )
    return blocker(
      'VERSION_UNAVAILABLE',
      `${wanted} is too far from ${current} for one upgrade.`,
      'Check the version, or go up to three minors at a time.',
    );
  return undefined;
}

const controlPlaneStep = (from: string, to: string): Step<never> => ({
  key: `control-plane ${to}`,
  kind: 'control-plane',
  stage: `control-plane ${to}`,
  name: 'control plane',
  action: 'update',
  from,
  to,
});

export function planVersion(inputs: PlanInputs<VersionTypes>): ChangePlan<string[]> {
  const { goal, snapshot, skipped } = inputs;
  const { version: wanted, scope } = goal.change;
  const { cloud } = snapshot;
  const { title, skew } = CLOUDS[cloud];
  const current = controlPlaneVersion(snapshot);
  const { pinned } = goal;
  const refusal = pinned ? undefined : refusalOf(current, wanted, snapshot);
  const whole = refusal ?? pinned ?? (isWithin(current, wanted) ? [] : route(current, wanted, snapshot));
  if (!Array.isArray(whole)) return refuse(whole);
  const hops = whole.filter(
    (hop) => !hasReached(current, hop) && !isWithin(current, minorOf(hop) === wanted ? wanted : hop),
  );

  const editTo = ({ name }: Group, to: string): Edit => ({ group: name, field: 'version', to });
  const all = groupsOf(snapshot);
  const chosen = scope === 'control-plane' ? [] : chosenGroups(inputs);
  const behind = chosen.filter(
    (group) => !skipped.includes(idOfGroup(group.name)) && !isDone(editTo(group, wanted), group, inputs),
  );
  const movable = behind.filter((group) => obeys(group, 'version'));
  const findings = behind.flatMap((group) => {
    const edit = editTo(group, wanted);
    const ignored = hasReached(group.version, wanted) ? undefined : ignoredEdit(edit, group);
    return ignored ? [{ ...ignored, hint: sequence(wanted, behind) }] : stuckGroup(edit, group, snapshot);
  });
  findings.push(...unlistedVersions(hops, snapshot));

  // AKS shows a version as soon as the upgrade to it begins.
  const served = snapshot.serverVersion?.replace(/^v/, '') ?? current;
  const steps: Step<Edit>[] = hasReached(served, current) ? [] : [controlPlaneStep(served, current)];
  const versions = new Map(all.map(({ name, version }) => [name, version]));
  const roll = (group: Group, to: string): void => {
    const version = versions.get(group.name) ?? '';
    steps.push(groupStep(editTo(group, hasReached(version, wanted) ? version : to), { ...group, version }, inputs));
    versions.set(group.name, to);
  };
  // A group whose version is not known does not count as lagging.
  const lagging = (hop: string, most: number): Group[] =>
    all.filter(({ name }) => minorNumber(hop) - minorNumber(versions.get(name) || hop) > most);
  let controlPlane = current;
  for (const hop of hops) {
    for (const group of movable)
      if (lagging(hop, skew).some(({ name }) => name === group.name)) roll(group, controlPlane);
    const left = lagging(hop, skew).map(({ name }) => name);
    if (left.length > 0) {
      findings.push(
        blocker(
          'VERSION_SKEW',
          `On ${hop} the control plane would be more than ${skew} minors ahead of ${listSome(left)}, which ${title} does not allow.`,
          `Bring the whole cluster to ${minorOf(controlPlane)} first.`,
        ),
      );
      break;
    }
    steps.push(controlPlaneStep(controlPlane, hop));
    controlPlane = hop;
  }
  const last = hops.at(-1);
  if (cloud === 'eks' && last && lagging(last, 1).length > 0) {
    findings.push(
      warning(
        'GROUPS_NOT_LEVEL',
        "AWS advises bringing every node group to the control plane's version before each of its updates.",
        'To follow that advice, upgrade the whole cluster by one minor at a time.',
      ),
    );
  }
  // A cloud that has moved the control plane past the target does not take the groups with it.
  const target = isWithin(controlPlane, wanted) ? controlPlane : (whole.at(-1) ?? wanted);
  for (const group of movable) roll(group, target);
  return { steps, findings, pinned: whole.length > 0 ? whole : [current] };
}
