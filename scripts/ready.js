// Installs and builds whatever is missing or older than its sources.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { installDependencies, root, run } from './lib/run.js';

const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const newestIn = (folder) =>
  Math.max(...readdirSync(join(root, folder), { recursive: true }).map((file) => changedAt(join(folder, file))));

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) installDependencies();
if (changedAt('dist/.built') < Math.max(newestIn('src'), newestIn('prisma')))
  run(process.execPath, ['scripts/build.js']);
