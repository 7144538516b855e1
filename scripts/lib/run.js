import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Runs a program in the project's root, and exits with its status if it fails. */
export function run(program, args, env = process.env) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: 'inherit', env });
  if (error) console.error(`Could not run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

export function installDependencies() {
  // A global install from git passes these on, and they would send the build tools to the global folder.
  const { npm_config_global, npm_config_prefix, ...env } = process.env;
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--global=false', '--loglevel=error'], env);
}
