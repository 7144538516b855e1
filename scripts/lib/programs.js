// Finds the real servers that tests run against, and installs the missing ones into .services.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { monitoringFolder, provideMonitoring } from './monitoring-programs.js';
import { root } from './run.js';

const condaPackages = {
  initdb: 'postgresql',
  'redis-server': 'redis-server',
  etcd: 'etcd',
  'kube-apiserver': 'kubernetes-server',
  'kube-controller-manager': 'kubernetes-server',
  weed: 'seaweedfs',
};
const prefix = join(root, '.services');

function folders() {
  const debian = '/usr/lib/postgresql';
  const postgres = existsSync(debian) ? readdirSync(debian).map((major) => join(debian, major, 'bin')) : [];
  return [join(prefix, 'bin'), ...(process.env.PATH ?? '').split(delimiter), ...postgres, monitoringFolder];
}

const has = (program) => folders().some((folder) => existsSync(join(folder, program)));

/** Returns a PATH that holds every program that could be found or installed. */
export function providePrograms() {
  const missing = () => Object.keys(condaPackages).filter((program) => !has(program));
  const conda = ['micromamba', 'mamba', 'conda'].find(has);
  if (conda && missing().length > 0) {
    const packages = [...new Set(missing().map((program) => condaPackages[program]))];
    const verb = existsSync(join(prefix, 'conda-meta')) ? 'install' : 'create';
    console.error(`Installing ${packages.join(', ')} into .services`);
    spawnSync(conda, [verb, '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages], {
      stdio: ['ignore', 'ignore', 'inherit'],
    });
  }
  if (missing().length > 0) {
    console.error(
      `Not found: ${missing().join(', ')}. Their tests are skipped; with micromamba on PATH they are installed.`,
    );
  }
  provideMonitoring(has);
  return folders().join(delimiter);
}
