import type { Undone } from './cluster.js';
import { shortId } from './short-id.js';

export function describeUndone({ upgrade, what, pool, set, found }: Undone): string {
  const now = found === null ? 'is gone again' : `is back at ${JSON.stringify(found)}`;
  const did = set === null ? 'removed it' : `set ${JSON.stringify(set)}`;
  return `The ${what}${pool === null ? '' : ` of pool ${pool}`} ${now}, after upgrade ${shortId(upgrade)} had ${did}.`;
}

export const MEND_UNDONE = 'Fix whatever put it back, such as Terraform, and then submit the change again.';
