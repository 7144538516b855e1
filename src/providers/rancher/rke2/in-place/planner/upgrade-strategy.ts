import type { DrainOptions, RkeSettings } from '../../../client/wire.js';
import { type PatchOperation, pointer } from '../../../client/writes.js';
import { POST_DRAIN_HOOK, PRE_DRAIN_HOOK } from './handshake.js';

export type UpgradeStrategy = RkeSettings['upgradeStrategy'];

const TIERS = [
  ['controlPlaneConcurrency', 'controlPlaneDrainOptions'],
  ['workerConcurrency', 'workerDrainOptions'],
] as const;
const HOOKS = [
  ['preDrainHooks', PRE_DRAIN_HOOK],
  ['postDrainHooks', POST_DRAIN_HOOK],
] as const;

const hooksIn = (strategy: UpgradeStrategy): boolean[] =>
  TIERS.flatMap(([, options]) =>
    HOOKS.map(([list, ours]) => strategy?.[options]?.[list]?.some(({ annotation }) => annotation === ours) ?? false),
  );

export const hasAnyHook = (strategy: UpgradeStrategy): boolean => hooksIn(strategy).includes(true);

export const hasOthersHook = (options: DrainOptions | null | undefined): boolean =>
  HOOKS.some(([list, ours]) => options?.[list]?.some(({ annotation }) => annotation !== ours));

/** Rancher takes one node at a time, and asks Drover before and after each. */
export const isGated = (strategy: UpgradeStrategy): boolean =>
  !hooksIn(strategy).includes(false) && TIERS.every(([concurrency]) => strategy?.[concurrency] === '1');

export function gated(strategy: UpgradeStrategy): UpgradeStrategy {
  const result = { ...strategy };
  for (const [concurrency, key] of TIERS) {
    const options: DrainOptions = { ...result[key] };
    for (const [list, ours] of HOOKS)
      options[list] = [...(options[list] ?? []).filter(({ annotation }) => annotation !== ours), { annotation: ours }];
    result[concurrency] = '1';
    result[key] = options;
  }
  return result;
}

/** A field that held only Drover's values goes back to being absent, null or empty, as it was before. */
function orAsBefore<Value extends object>(value: Value, before: Value | null | undefined): Value | null | undefined {
  return Object.values(value).some((field) => field !== undefined) || before ? value : before;
}

/** Takes out what `gated` put in, and keeps whatever someone else has changed since. */
export function ungated(strategy: UpgradeStrategy, before: UpgradeStrategy): UpgradeStrategy {
  const result = { ...strategy };
  for (const [concurrency, key] of TIERS) {
    if (result[concurrency] === '1') result[concurrency] = before?.[concurrency];
    if (!result[key]) continue;
    const options: DrainOptions = { ...result[key] };
    for (const [list, ours] of HOOKS) {
      const others = (options[list] ?? []).filter(({ annotation }) => annotation !== ours);
      options[list] = orAsBefore(others, before?.[key]?.[list]);
    }
    result[key] = orAsBefore(options, before?.[key]);
  }
  return orAsBefore(result, before);
}

export function setStrategy(value: UpgradeStrategy): PatchOperation {
  const path = pointer('spec', 'rkeConfig', 'upgradeStrategy');
  return value === undefined ? { op: 'remove', path } : { op: 'add', path, value: JSON.parse(JSON.stringify(value)) };
}
