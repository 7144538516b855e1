// Runs Jest on one tier, if the first argument names one, or else on all. Other arguments go to Jest.
import { providePrograms } from './lib/programs.js';
import { run } from './lib/run.js';
import { TIERS } from './lib/tiers.js';

const args = process.argv.slice(2);
const tier = TIERS.find(({ name }) => name === args[0]);

function jestArguments() {
  if (tier) return [...args.slice(1), '--testMatch', `<rootDir>/${tier.folder}/**/*.test.ts`];
  return args.length > 0 ? args : ['--testSequencer', './scripts/lib/slowest-first.js'];
}

// The simulations make many short-lived objects, and run faster with a larger young generation.
const flags = ['--experimental-vm-modules', '--disable-warning=ExperimentalWarning', '--max-semi-space-size=64'];
run(
  process.execPath,
  [...flags, 'node_modules/jest/bin/jest.js', ...jestArguments()],
  tier?.inProcess ? process.env : { ...process.env, PATH: providePrograms() },
);
