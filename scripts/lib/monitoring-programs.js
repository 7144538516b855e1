// conda-forge has no Alertmanager, so it and Prometheus come from Debian.
// The packages are only unpacked, because installing them would start both as system services.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './run.js';

const PACKAGES = ['prometheus', 'prometheus-alertmanager'];
/** Debian's Alertmanager reads its templates from this folder, and has no flag to name another. */
const TEMPLATES = '/usr/share/prometheus/alertmanager';
const prefix = join(root, '.cache', 'debian');

export const monitoringFolder = join(prefix, 'usr', 'bin');

const succeeds = (program, ...args) => spawnSync(program, args, { cwd: prefix, stdio: 'ignore' }).status === 0;

function unpack() {
  console.error(`Unpacking ${PACKAGES.join(', ')} into .cache/debian`);
  mkdirSync(prefix, { recursive: true });
  const download = () => succeeds('apt-get', 'download', ...PACKAGES);
  if (!download() && !(succeeds('apt-get', 'update') && download())) return;
  for (const file of readdirSync(prefix).filter((name) => name.endsWith('.deb'))) {
    succeeds('dpkg-deb', '--extract', file, '.');
    rmSync(join(prefix, file));
  }
}

/** `has` says whether a program is in one of the folders that the tests search. */
export function provideMonitoring(has) {
  const hasBoth = () => has('prometheus') && (has('alertmanager') || has('prometheus-alertmanager'));
  const mayWriteTemplates = existsSync(TEMPLATES) || process.getuid?.() === 0;
  if (!hasBoth() && has('apt-get') && mayWriteTemplates) unpack();
  if (!existsSync(TEMPLATES) && existsSync(join(prefix, TEMPLATES)) && mayWriteTemplates)
    cpSync(join(prefix, TEMPLATES), TEMPLATES, { recursive: true, filter: (path) => !/\/(no-)?ui$|\.sh$/.test(path) });
  if (!hasBoth())
    console.error('Not found: prometheus or alertmanager. Their tests are skipped; put both on PATH to run them.');
}
