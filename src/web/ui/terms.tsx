import type { ReactNode } from 'react';
import type { Term } from '../../contract/terms.js';
import { Facts } from './layout.js';

/** Shows all that an approval covers. */
export function Terms({ terms }: { terms: Term[] }): ReactNode {
  return <Facts facts={Object.fromEntries(terms.map(({ name, value }) => [name, value]))} />;
}
