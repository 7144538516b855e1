import { type Term, termsOf, toTerms } from '../../contract/terms.js';
import type { PlannedWave } from './events.js';
import { toleranceOf } from './tolerance.js';

/** What an approval of the wave covers. */
export function termsOfWave(wave: PlannedWave): Term[] {
  const { members, concurrency, soak, intent } = wave;
  const tolerated = toleranceOf(wave);
  return [
    ...termsOf(intent),
    ...toTerms({
      'At once': concurrency > 1 && `${concurrency} clusters`,
      Tolerates: tolerated > 0 && `${tolerated} of its clusters failing`,
      Soak: soak !== '0s' && soak,
      Clusters: members.map(({ cluster }) => cluster.name).join(', '),
    }),
  ];
}
