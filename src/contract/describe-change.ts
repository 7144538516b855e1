import type { Change } from './changes.js';
import { listSome } from './nearest.js';

export function describeChange(change: Change): string {
  switch (change.type) {
    case 'kubernetes-version':
      return `version ${change.version}`;
    case 'patch':
      return 'newest patch';
    case 'image':
      return change.image === undefined
        ? `launch template version ${change.launchTemplateVersion}`
        : `image ${change.image}`;
    case 'kubelet-args':
      return 'kubelet flags';
    case 'node-metadata':
      return 'labels and taints';
    case 'recycle':
      return change.nodes ? `recycle ${listSome(change.nodes, 3)}` : `recycle nodes older than ${change.olderThan}`;
    case 'combined':
      return change.changes.map(describeChange).join(', ');
  }
}
