import { type Finding, warning } from '../../../contract/problem.js';
import type { Metadata } from '../../../kubernetes/objects.js';

const MARKERS: [key: string, owner: string][] = [
  ['argocd.argoproj.io/tracking-id', 'Argo CD application'],
  ['kustomize.toolkit.fluxcd.io/name', 'Flux kustomization'],
  ['meta.helm.sh/release-name', 'Helm or Fleet release'],
];

function ownerOf({ labels, annotations }: Metadata): string | undefined {
  const marks = { ...labels, ...annotations };
  const [key, owner] = MARKERS.find(([marker]) => marks[marker]) ?? [];
  if (key) return `${owner} ${marks[key]?.split(':')[0]}`;
  return marks['app.kubernetes.io/managed-by'] === 'Helm' ? 'Helm or Fleet' : undefined;
}

/** Warns if a tool that syncs from Git owns this object. Terraform leaves no such mark. */
export function gitOpsFindings(kind: string, metadata: Metadata): Finding[] {
  const owner = ownerOf(metadata);
  if (!owner) return [];
  const message = `${kind} ${metadata.name} is managed by ${owner}, whose next sync would undo the change and make Rancher roll the nodes back without Drover's checks.`;
  return [
    warning('GITOPS_OWNER', message, 'Suspend that sync, and put the new values in its source before you resume it.'),
  ];
}
