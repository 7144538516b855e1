// Shows that the tests can fail: in a copy of the tree, takes out each guard in turn and expects them to notice.
// With arguments, it takes out only the guards whose names contain one of them.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { GUARDS } from './lib/guards.js';
import { root } from './lib/run.js';

const JEST_OPTIONS = ['--json', '--env=./scripts/lib/first-failure-environment.js', '--cacheDirectory=cache'];
/** A slip in an edit fails tests too, and says nothing about the guard. */
const SLIP = /^ReferenceError|^TypeError.*\n\s+at .*\/src\//;

const filters = process.argv.slice(2);
const guards = GUARDS.filter(({ name }) => filters.length === 0 || filters.some((part) => name.includes(part)));
if (guards.length === 0) {
  console.error(`No guard has such a name. There are:\n${GUARDS.map(({ name }) => `  ${name}`).join('\n')}`);
  process.exit(1);
}
const copy = mkdtempSync(join(tmpdir(), 'drover-guards-'));

/** Runs what should notice these guards, up to the first failure, and returns the tests that ran. */
function runTests(some) {
  const files = new Set(some.map(({ noticedBy }) => noticedBy.file));
  const names = some.map(({ noticedBy }) => noticedBy.test.replace(/\W/g, '\\$&')).join('|');
  const output = join(copy, 'result.json');
  rmSync(output, { force: true });
  const options = [...JEST_OPTIONS, `--outputFile=${output}`, `--testNamePattern=${names}`];
  spawnSync(process.execPath, ['scripts/test.js', ...files, ...options], { cwd: copy, stdio: 'ignore' });
  return JSON.parse(readFileSync(output, 'utf8')).testResults.flatMap(({ name: file, message, assertionResults }) => {
    if (assertionResults.length === 0) throw new Error(`${file} does not load:\n${message}`);
    return assertionResults.filter(({ status }) => status !== 'pending').map((test) => ({ ...test, file }));
  });
}

/** A test that fails with every guard in place would seem to notice anything. */
function checkBaseline() {
  const tests = runTests(guards);
  const failed = tests.find(({ status }) => status === 'failed');
  if (failed) throw new Error(`"${failed.fullName}" fails with every guard in place:\n${failed.failureMessages[0]}`);
  for (const { name, noticedBy } of guards) {
    if (!tests.some(({ file, fullName }) => file.includes(noticedBy.file) && fullName.includes(noticedBy.test)))
      throw new Error(`${name}: no test "${noticedBy.test}" ran in ${noticedBy.file}.`);
  }
}

function failureWithout(guard) {
  for (const [file, text, replacement] of guard.edits) {
    const parts = readFileSync(join(copy, file), 'utf8').split(text);
    if (parts.length !== 2) throw new Error(`${guard.name}: ${file} has to hold "${text}" exactly once.`);
    writeFileSync(join(copy, file), parts.join(replacement));
  }
  const failed = runTests([guard]).find(({ status }) => status === 'failed');
  for (const [file] of guard.edits) cpSync(join(root, file), join(copy, file));
  const message = stripVTControlCharacters(failed?.failureMessages[0] ?? '');
  if (SLIP.test(message)) throw new Error(`${guard.name}: the edited code is broken:\n${message}`);
  return failed;
}

try {
  for (const path of ['src', 'test', 'scripts', 'prisma', 'bin', 'package.json', 'jest.config.js'])
    cpSync(join(root, path), join(copy, path), { recursive: true });
  for (const path of ['node_modules', '.services', 'dist']) symlinkSync(join(root, path), join(copy, path));
  checkBaseline();
  for (const guard of guards) {
    const failed = failureWithout(guard);
    console.log(`Without ${guard.name}: ${failed ? `"${failed.fullName}" fails` : 'NOT NOTICED'}`);
    if (!failed) process.exitCode = 1;
  }
} finally {
  rmSync(copy, { recursive: true, force: true });
}
