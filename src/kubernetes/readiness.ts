import type { KubeNode } from './objects.js';

/** Says that a Node is not Ready, in the words of its own condition. */
export function whyNotReady({ status }: KubeNode): string {
  const ready = status?.conditions?.find(({ type }) => type === 'Ready');
  const words = [ready?.reason, ready?.message?.replace(/\.$/, '')].filter(Boolean).join(': ');
  return `its Node is not Ready${words && ` (${words})`}`;
}
