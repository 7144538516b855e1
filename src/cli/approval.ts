import type { Term } from '../contract/terms.js';
import { canAsk, confirm } from './confirm.js';
import { EXIT } from './failure.js';
import { indent, tell } from './output.js';

export interface YesOption {
  yes?: boolean;
}

export const renderTerms = (terms: Term[]): string[] =>
  indent(terms.map(({ name, value }) => `${`${name}:`.padEnd(10)} ${value}`));

export const asksFirst = ({ yes }: YesOption): boolean => canAsk() && !yes;

/** Shows what would be approved, and asks. */
export async function agreesTo(lines: string[]): Promise<boolean> {
  tell(...lines, '');
  if (await confirm('Approve this?')) return true;
  process.exitCode = EXIT.failed;
  tell('Nothing was approved.');
  return false;
}
