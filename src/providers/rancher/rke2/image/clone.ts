import { messageOf } from '../../../../contract/errors.js';
import { named } from '../../../../kubernetes/objects.js';
import { wire } from '../../../../platform/wire.js';
import { type Outcome, ProviderError } from '../../../port/index.js';
import type { RancherApi } from '../../client/api.js';

/** Copies a machine config. The copy is made at sending, so that no event holds a config. */
export interface CloneWrite {
  /** The path of the config to copy. */
  cloneOf: string;
  name: string;
  set: Record<string, string>;
}

const sourceSchema = wire({}, named);

export async function sendClone(
  api: RancherApi,
  { cloneOf, name, set }: CloneWrite,
  notAfter: number,
): Promise<Outcome> {
  let source: Record<string, unknown> | undefined;
  try {
    source = await api.find(cloneOf, sourceSchema);
  } catch (error) {
    if (!(error instanceof ProviderError)) throw error;
    return { is: 'deferred', detail: messageOf(error) };
  }
  if (!source) return { is: 'stale', detail: 'the machine config to copy is gone' };
  const { metadata: _metadata, status: _status, ...content } = source;
  const body = { ...content, ...set, metadata: { name } };
  const folder = cloneOf.slice(0, cloneOf.lastIndexOf('/'));
  const outcome = await api.send({ method: 'POST', path: folder, body }, notAfter);
  // The name is a hash of the content, so a conflict means that an earlier try has landed.
  return outcome.is === 'stale' && outcome.detail.includes('already exists') ? { is: 'accepted' } : outcome;
}
