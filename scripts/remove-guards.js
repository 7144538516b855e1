// Shows that the tests can fail: in a copy of the tree, takes out each guard in turn and expects them to notice.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from './lib/run.js';

const guards = [
  {
    name: 'the record before the call',
    tests: ['test/scenario/ibm', '-t', 'crash'],
    edits: [
      [
        'src/upgrades/upgrade.reconciler.ts',
        'const written = await',
        `for (const one of decision.effects) if (one.do === 'send') await this.clusters.providerOf(state.cluster).send(state.cluster, one.write, one.notAfter).then((outcome) => (one.outcome = outcome));
         const written = await`,
      ],
      [
        'src/upgrades/upgrade.reconciler.ts',
        'return this.send(effect, state);',
        "return void (await this.repository.update(state.id, SYSTEM, () => [{ type: 'WriteSettled', data: { ...effect, notAfter: iso(effect.notAfter) } }]));",
      ],
    ],
  },
  {
    name: 'the version check',
    tests: ['test/fuzz/simulation'],
    edits: [['test/support/memory-store.ts', '(before?.stream.version ?? 0) !== read.version ||', '']],
  },
  {
    name: "the version check in PostgreSQL's statement",
    tests: ['test/integration/store'],
    edits: [
      ['src/platform/store/postgres-store.ts', 'WHERE id = ${id} AND version = ${read.version}', 'WHERE id = ${id}'],
      ['prisma/migrations/0001_streams/migration.sql', ',\n  PRIMARY KEY (stream_id, sequence)', ''],
    ],
  },
  {
    name: 'the cluster lock',
    tests: ['test/scenario/engine/steering'],
    edits: [
      ['src/upgrades/gates/cluster-lock.gate.ts', 'if (state.tenure) return PASS;', 'if (state) return PASS;'],
      ['src/upgrades/engine/between-steps.ts', 'if (last && (!last.ended', 'if (!last && last && (!last.ended'],
      ['test/support/memory-store.ts', '(bothTook &&', '(false &&'],
    ],
  },
  {
    name: 'the window check',
    tests: ['test/scenario/calendar'],
    edits: [['src/upgrades/planning/forecast/forecast.service.ts', '(step ? this.permit(state, step) : PASS)', 'PASS']],
  },
  {
    name: 'the proof',
    tests: ['test/scenario/engine/steering'],
    edits: [
      [
        'src/upgrades/engine/write.ts',
        "if (resend.is === 'never') return",
        "if (resend.is === 'never') return decision.record('StepProved', { step: key, nodes: [] }) ??",
      ],
    ],
  },
];

function failedTests({ name, tests, edits }) {
  const copy = mkdtempSync(join(tmpdir(), 'drover-guard-'));
  try {
    for (const path of ['src', 'test', 'scripts', 'prisma', 'bin', 'package.json', 'jest.config.js'])
      cpSync(join(root, path), join(copy, path), { recursive: true });
    for (const path of ['node_modules', '.services', 'dist']) symlinkSync(join(root, path), join(copy, path));
    for (const [file, before, after] of edits) {
      const text = readFileSync(join(copy, file), 'utf8');
      if (!text.includes(before)) throw new Error(`${name}: ${file} no longer holds "${before}".`);
      writeFileSync(
        join(copy, file),
        text.replace(before, () => after),
      );
    }
    spawnSync(process.execPath, ['scripts/test.js', '--json', '--outputFile=result.json', ...tests], {
      cwd: copy,
      stdio: 'ignore',
    });
    const { numFailedTests, numRuntimeErrorTestSuites } = JSON.parse(readFileSync(join(copy, 'result.json'), 'utf8'));
    if (numRuntimeErrorTestSuites > 0) throw new Error(`${name}: the edited code does not load.`);
    return numFailedTests;
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}

for (const guard of guards.filter(({ name }) => name.includes(process.argv[2] ?? ''))) {
  const failed = failedTests(guard);
  console.log(`Without ${guard.name}: ${failed > 0 ? `${failed} tests fail` : 'NOT NOTICED'}`);
  if (failed === 0) process.exitCode = 1;
}
