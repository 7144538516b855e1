import type { Schedule } from '../../contract/campaign.js';
import { describeChange } from '../../contract/describe-change.js';
import type { DriftPage } from '../../contract/drift.js';
import { getPages, itemPath } from '../api/client.js';
import { type Live, useLive } from '../api/use-live.js';
import { sentence } from '../ui/words.js';

export type FleetDrift = Pick<DriftPage, 'items' | 'problems'>;

export function useDrift(name: string): Live<FleetDrift> {
  const path = `${itemPath('schedules', name)}/drift`;
  const read = async (): Promise<FleetDrift> => {
    const pages = await getPages<DriftPage>(path);
    return { items: pages.flatMap(({ items }) => items), problems: pages[0]?.problems ?? [] };
  };
  return useLive(path, read, 10_000);
}

/** A wave may have a change of its own. */
export function describeSchedule({ intent, waves }: Pick<Schedule, 'intent' | 'waves'>): string {
  const changes = waves.flatMap((wave) => wave.intent?.change ?? intent.change ?? []);
  return sentence([...new Set(changes.map(describeChange))].join('; '));
}

/** Gives, for example, `3 match · 2 differ · 1 not known`. */
export function countDrift({ items }: FleetDrift): string {
  const count = (matches: boolean | null): number => items.filter((one) => one.matches === matches).length;
  const [same, other, unknown] = [count(true), count(false), count(null)];
  const counts = [
    same && `${same} ${same === 1 ? 'matches' : 'match'}`,
    other && `${other} ${other === 1 ? 'differs' : 'differ'}`,
    unknown && `${unknown} not known`,
  ];
  return counts.filter(Boolean).join(' · ') || 'No cluster';
}
