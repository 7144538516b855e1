import { type Finding, warning } from '../../../contract/problem.js';
import { KubernetesError } from '../../../kubernetes/client.js';

/** A read that fails never blocks a plan, but the plan says what went unchecked. A 404 means there is nothing to check. */
export function skipped(subject: string, error: unknown): Finding[] {
  if (!(error instanceof KubernetesError)) throw error;
  if (error.status === 404) return [];
  const message = `${subject} could not be checked: ${error.message.replace(/\.$/, '')}.`;
  return [warning('CHECK_SKIPPED', message, 'Plan again, or check this yourself. "drover doctor" tests the access.')];
}
