// An upgrade stores the minor that `latest` or `latest-N` meant at its submission, so no strategy sees those words.
import type { ChangeOf, Part } from '../../contract/changes.js';
import type { ClusterRef } from '../../contract/cluster.js';
import type { Intent } from '../../contract/intent.js';
import { combine, partOf, partsOf } from '../../contract/parts.js';
import { blocker, type Finding, warning } from '../../contract/problem.js';
import { byMinor, isRelative, minorOf, type Resolution, resolveRelative } from '../../contract/versions.js';
import { traitsOf } from '../../providers/catalog.js';
import type { ClusterView, Traits } from '../../providers/port/index.js';

type VersionPart = ChangeOf<'kubernetes-version'>;

interface Resolved {
  intent: Intent;
  findings: Finding[];
  resolution?: Resolution;
}

/** An intent needs a change, so one that has nothing else to do asks for what the control plane runs. */
const staying = (part: VersionPart, { version }: ClusterView, { clusterWide }: Traits): VersionPart =>
  clusterWide
    ? { ...part, version: version.replace(/^v/, '') }
    : { ...part, version: minorOf(version), scope: 'control-plane' };

/** The furthest minor on the way to the target that one upgrade can reach. */
function reachable(target: string, view: ClusterView, { minorsAtOnce, clusterWide }: Traits): string {
  if (minorsAtOnce === undefined) return target;
  // Where all nodes share one version, a roll that is under way has to end first.
  const serving = view.nodes.flatMap(({ health, version }) => (health === 'ready' && version) || []);
  const running = [view.version, ...(clusterWide ? serving : [])];
  const [major, minor] = minorOf(running.sort(byMinor)[0] ?? '').split('.');
  const furthest = `${major}.${Number(minor) + minorsAtOnce}`;
  return byMinor(furthest, target) < 0 ? furthest : target;
}

/** `newest` is the minor to count from, where a campaign has fixed one. */
export function resolveVersion(
  intent: Intent,
  cluster: ClusterRef,
  view: ClusterView,
  { parent, newest = view.offeredMinors?.at(-1) }: { parent?: string; newest?: string },
): Resolved {
  const asked = partOf(intent.change, 'kubernetes-version');
  if (!asked || !isRelative(asked.version)) return { intent, findings: [] };
  const { name } = cluster;
  const traits = traitsOf(cluster, asked.type);
  const withParts = (replace: (part: Part) => Part[]): Intent => ({
    ...intent,
    change: combine(partsOf(intent.change).flatMap(replace)) ?? staying(asked, view, traits),
  });
  const target = newest && resolveRelative(asked.version, [newest]);
  if (!newest || !target || !view.version) {
    const unknown = view.version ? 'which versions it offers' : 'which version it runs';
    const message = `The provider of ${name} does not say ${unknown}, so "${asked.version}" cannot be resolved.`;
    return { intent, findings: [blocker('VERSION_UNAVAILABLE', message, 'Give the version as a number.')] };
  }

  if (byMinor(view.version, target) > 0) {
    const message = `${name} runs ${minorOf(view.version)}, which is past ${asked.version} (${target}), so it keeps its minor.`;
    return {
      intent: withParts((part) => (part === asked ? [] : [part])),
      findings: [warning('PAST_VERSION', message, 'It moves again once the provider has a newer minor.')],
      resolution: { newest },
    };
  }

  const version = reachable(target, view, traits);
  if (version === target)
    return {
      intent: withParts((part) => [part === asked ? { ...asked, version } : part]),
      findings: [],
      resolution: { newest },
    };
  const message = `${asked.version} is ${target}, and one upgrade takes ${name} only as far as ${version}.`;
  const hint = parent
    ? 'The campaign goes on with further upgrades of this cluster.'
    : 'It ends as partial. Submit it again then, or use a campaign, which goes through every minor.';
  return {
    // A minor means its newest patch there, and a floor in `atLeast` is meant for the last minor.
    intent: withParts((part) => (part === asked ? [{ ...asked, version }] : part.type === 'patch' ? [] : [part])),
    findings: [warning('MINORS_LEFT', message, hint)],
    resolution: { newest, goesOnTo: target },
  };
}
