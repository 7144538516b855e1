import { providePrograms } from './lib/programs.js';
import { run } from './lib/run.js';

const flags = ['--experimental-vm-modules', '--disable-warning=ExperimentalWarning'];
run(process.execPath, [...flags, 'node_modules/jest/bin/jest.js', ...process.argv.slice(2)], {
  ...process.env,
  PATH: providePrograms(),
});
