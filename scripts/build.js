import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from './lib/run.js';

const tool = (path, args, env) => run(process.execPath, [join('node_modules', path), ...args], env);

// Generating the client needs no schema engine; naming any program stops Prisma from downloading one.
tool('prisma/build/index.js', ['generate', '--no-hints'], {
  ...process.env,
  PRISMA_SCHEMA_ENGINE_BINARY: existsSync('/bin/true') ? '/bin/true' : '/usr/bin/true',
  CHECKPOINT_DISABLE: '1',
});
tool('@nestjs/cli/bin/nest.js', ['build']);
tool('vite/bin/vite.js', ['build', 'src/web'], { ...process.env, NODE_ENV: 'production' });
writeFileSync(join(root, 'dist/.built'), '');
