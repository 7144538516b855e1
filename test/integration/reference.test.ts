import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { startDrover } from '../support/drover.js';
import { Scope } from '../support/processes.js';

const scope = new Scope();
const listed = (page, pattern) => readFileSync(`docs/reference/${page}`, 'utf8').match(pattern);
let drover;
beforeAll(async () => void (drover = await startDrover(scope)));
afterAll(() => scope.close());

it('lists exactly the routes that a running server has', async () => {
  const { paths } = (await drover.api('GET', '/openapi.json')).body;
  const served = Object.entries(paths).flatMap(([path, operations]) =>
    Object.keys(operations).map((method) => `${method.toUpperCase()} ${path}`),
  );
  expect(listed('routes.md', /(?<=^### )[A-Z]+ \/.*/gm).sort()).toEqual(served.sort());
});

it('lists the metrics that a running server has, each with its type', async () => {
  const served = (await drover.api('GET', '/metrics')).body.match(/(?<=^# TYPE )drover_.*/gm);
  const rows = listed('metrics.md', /(?<=^\| `)drover_\w+` \| \w+/gm).map((row) => row.replace('` |', ''));
  // This server has no archive.
  expect(rows.filter((row) => !row.startsWith('drover_archive_')).sort()).toEqual(served.sort());
});
