import type { Change } from './changes.js';

export function describeChange(change: Change): string {
  switch (change.type) {
    case 'kubernetes-version':
      return `version ${change.version}`;
    case 'patch':
      return 'newest patch';
  }
}
