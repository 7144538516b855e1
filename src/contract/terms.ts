import { z } from 'zod';
import type { Part } from './changes.js';
import { describeChange } from './describe-change.js';
import { type Intent, isOverride } from './intent.js';
import { partsOf } from './parts.js';
import { rolloutOf } from './rollout.js';

export const termsSchema = z
  .array(z.object({ name: z.string(), value: z.string() }))
  .describe('All that an approval covers, for people to read. Defaults are left out.');
export type Term = z.infer<typeof termsSchema>[number];

type Words = string | false | null | undefined;

const joined = (items: Words[] = [], separator = ', '): string => items.filter(Boolean).join(separator);
const labelled = (label: string, items?: string[]): Words => joined(items) && `${label} ${joined(items)}`;
const pairs = (map: Record<string, string> = {}): string[] => Object.entries(map).map((pair) => pair.join('='));

/** Leaves out the terms that have no value. */
export const toTerms = (values: Record<string, Words>): Term[] =>
  Object.entries(values).flatMap(([name, value]) => (value ? { name, value } : []));

function spelledOut(part: Part): string {
  switch (part.type) {
    case 'kubernetes-version':
      return joined([describeChange(part), part.scope === 'control-plane' && 'control plane only']);
    case 'patch':
      return joined([describeChange(part), part.atLeast && `at least ${part.atLeast}`]);
    case 'image':
      return describeChange(part);
    case 'kubelet-args':
      return joined(
        [
          labelled('set kubelet flags', part.set),
          labelled('remove kubelet flags', part.remove),
          labelled('on machines labelled', pairs(part.machineSelector)),
        ],
        '; ',
      );
    case 'node-metadata':
      return joined(
        [
          labelled('set labels', pairs(part.labels?.set)),
          labelled('remove labels', part.labels?.remove),
          labelled('set taints', part.taints?.set),
          labelled('remove taints', part.taints?.remove),
        ],
        '; ',
      );
    case 'recycle':
      return labelled('recycle', part.nodes) || describeChange(part);
  }
}

function unusualRollout({ rollout = {} }: Pick<Intent, 'rollout'>): string[] {
  const defaults = JSON.stringify(rolloutOf({}));
  return Object.entries(rollout).flatMap(([name, value]) =>
    JSON.stringify(rolloutOf({ rollout: { [name]: value } })) === defaults ? [] : `${name} ${value}`,
  );
}

export function termsOf(intent: Omit<Intent, 'cluster'>): Term[] {
  const { change, pools, ticket, reason, window, notBefore, notAfter, after, supersedes, accept = [] } = intent;
  return toTerms({
    Change: joined(partsOf(change).map(spelledOut), '; '),
    Pools: joined(pools),
    Ticket: ticket,
    Reason: reason,
    Window: window,
    Starts: joined([
      notBefore && `not before ${notBefore}`,
      notAfter && `not after ${notAfter}`,
      after && `after upgrade ${after}`,
    ]),
    Replaces: supersedes && `upgrade ${supersedes}`,
    Overrides: joined(accept.filter(isOverride)),
    Accepts: joined(accept.filter((risk) => !isOverride(risk))),
    Rollout: joined(unusualRollout(intent)),
  });
}
