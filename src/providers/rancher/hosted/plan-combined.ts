import type { ChangeOf } from '../../../contract/changes.js';
import { listSome } from '../../../contract/nearest.js';
import { partOf } from '../../../contract/parts.js';
import { warning } from '../../../contract/problem.js';
import type { PlanInputs } from '../../kit/strategy.js';
import { obeys } from './findings.js';
import type { Group } from './groups.js';
import { planImage } from './plan-image.js';
import { planVersion, type VersionTypes } from './plan-version.js';
import { type ChangePlan, chosenGroups } from './steps.js';
import type { HostedTypes } from './stored.js';

export type CombinedTypes = HostedTypes<ChangeOf<'combined'>, VersionTypes['pinned']>;

const namesOf = (groups: Group[]): string[] => groups.map(({ name }) => name);

/**
 * An EKS node group obeys either a version or an image, so each rolls once, after the control plane. A group that gets
 * an image gets its version with it. Once it has rolled, the version's plan judges whether it did.
 */
export function planCombined(inputs: PlanInputs<CombinedTypes>): ChangePlan<CombinedTypes['pinned']> {
  const { goal } = inputs;
  const [version, image] = [partOf(goal.change, 'kubernetes-version'), partOf(goal.change, 'image')];
  if (!version || !image) throw new Error('A hosted cluster can combine only a version and an image.');
  const chosen = chosenGroups(inputs);
  const stock = chosen.filter((group) => obeys(group, 'version'));
  // If no group can take the image, its plan says why for each.
  const others = stock.length < chosen.length ? chosen.filter((group) => !stock.includes(group)) : chosen;
  const ofImage = planImage({ ...inputs, goal: { ...goal, change: image, pools: namesOf(others), pinned: undefined } });
  const pools = namesOf(chosen).filter((name) => !ofImage.steps.some(({ pool }) => pool === name));
  const ofVersion = planVersion({ ...inputs, goal: { ...goal, change: version, pools } });
  const findings = [...ofVersion.findings, ...ofImage.findings];
  if (ofImage.steps.length > 0) {
    const [imaged, plain] = [ofImage.steps.map(({ name }) => name), namesOf(stock)];
    const ofStock = plain.length > 0 ? ` The stock AMI stays on ${listSome(plain)}, which take only the version.` : '';
    findings.push(
      warning(
        'VERSION_FROM_IMAGE',
        `The kubelet of ${listSome(imaged)} comes with the image, and Drover cannot tell its version beforehand.${ofStock}`,
        `Check that the image is built for ${version.version}.`,
      ),
    );
  }
  return { steps: [...ofVersion.steps, ...ofImage.steps], findings, pinned: ofVersion.pinned, undo: ofImage.undo };
}
