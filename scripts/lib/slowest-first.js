import { statSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './run.js';
import { TIERS } from './tiers.js';

const rank = ({ path }) => TIERS.findIndex(({ folder }) => path.startsWith(join(root, folder)));
const size = ({ path }) => statSync(path).size;

/** In a fresh checkout Jest has no timings and orders by size alone, so a short but slow file would run last. */
export default class SlowestFirst {
  sort(tests) {
    return tests.toSorted((a, b) => rank(a) - rank(b) || size(b) - size(a));
  }

  cacheResults() {}
}
