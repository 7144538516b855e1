import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, it } from '@jest/globals';

const pathOf = (file) => fileURLToPath(new URL(file, import.meta.url));

it('takes or refuses any document, pattern, version and kubelet flag, with no fault and no hang', async () => {
  // Jest's own timeout cannot end a loop that never yields, so this needs a process of its own.
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ['--max-old-space-size=256', '--import', pathOf('../../../scripts/lib/typescript.js'), pathOf('run.ts')],
    { timeout: 120_000, killSignal: 'SIGKILL' },
  );
  const { patterns, ...others } = JSON.parse(stdout);
  expect(patterns).toEqual({ taken: 2000, refused: 0 });
  expect(Object.keys(others)).toEqual(['documents', 'files', 'versions', 'flags']);
  expect(Object.entries(others).filter(([, { taken, refused }]) => taken < 20 || refused < 20)).toEqual([]);
});
