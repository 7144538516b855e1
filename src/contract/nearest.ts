import { distance } from 'fastest-levenshtein';
import { listSome } from './list-some.js';

export { listSome };

/** Finds the known name that `given` most likely meant, if any is close. */
export function nearest(given: string, known: readonly string[]): string | undefined {
  const wanted = given.toLowerCase().slice(0, 200);
  const [best] = known
    .map((name) => ({ name, gap: distance(wanted, name.toLowerCase()) }))
    .sort((a, b) => a.gap - b.gap);
  if (best && best.gap <= Math.max(2, Math.floor(wanted.length / 3))) return best.name;
  const related = (name: string): boolean => name.length > 3 && (wanted.startsWith(name) || name.startsWith(wanted));
  return wanted.length > 3 ? known.find((name) => related(name.toLowerCase())) : undefined;
}

/** Writes a sentence that offers the nearest name, or else the choices. */
export function suggest(given: string, known: readonly string[]): string {
  const best = nearest(given, known);
  if (best) return `Did you mean "${best}"?`;
  return known.length > 0 ? `Choose one of: ${listSome(known, 15)}.` : 'There are none to choose from.';
}
