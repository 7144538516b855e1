// npm runs this on an install from git, where the build tools may be missing.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { installDependencies, root, run } from './lib/run.js';

if (!existsSync(join(root, 'node_modules/typescript'))) installDependencies();
run(process.execPath, ['scripts/build.js']);
