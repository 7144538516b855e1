import type { Reimaged } from '../../providers/port/index.js';
import type { UpgradeState } from './state.js';

const REIMAGING_ACTIONS = ['update', 'reload'];

/** What an upgrade knows of its cluster's reimaged nodes: its own, over those that it inherited with the lock. */
export function reimagedOf(state: UpgradeState | undefined): Reimaged | undefined {
  const own = (state?.finished ?? []).flatMap(({ step: { kind, action, node }, provedAt }): [string, number][] =>
    kind === 'node' && REIMAGING_ACTIONS.includes(action) && node && provedAt ? [[node, provedAt]] : [],
  );
  return own.length > 0 ? { ...state?.reimaged, ...Object.fromEntries(own) } : state?.reimaged;
}
