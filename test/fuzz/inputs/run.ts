// Feeds seeded input to what Drover parses itself, and prints how much of each kind was taken and refused.
// For a longer search: node --import ./scripts/lib/typescript.js test/fuzz/inputs/run.ts SEED TIMES
import fc from 'fast-check';
import { FILE_SCHEMAS, parseDocumentFile } from '../../../src/cli/document-file.js';
import { changeSchema } from '../../../src/contract/changes.js';
import { DroverError } from '../../../src/contract/errors.js';
import { validate } from '../../../src/contract/validate.js';
import { matchesCluster } from '../../../src/platform/patterns.js';
import { parseVersionField } from '../../../src/providers/ibm/version.js';
import { compareVersions } from '../../../src/providers/kit/versions.js';
import { checkFlags, flagsOfMinor } from '../../../src/providers/rancher/rke2/in-place/flag-checks.js';
import { blockersIn } from '../../../src/upgrades/domain/findings.js';
import { putWindow } from '../../support/calendar.js';
import { ADMIN, PATCH, World } from '../../support/world.js';
import { documents, files, flagValues, patterns, versions } from './arbitraries.js';

const [seed = 7420, times = 1] = process.argv.slice(2).map(Number);
const counts = {};

/** Any error but a `DroverError` would reach the user as a 500. */
async function fuzz(kind, numRuns, inputs, use, examples = []) {
  const count = (counts[kind] = { taken: 0, refused: 0 });
  const property = fc.asyncProperty(inputs, async (input) => {
    try {
      await use(input);
      count.taken += 1;
    } catch (error) {
      if (!(error instanceof DroverError)) throw error;
      count.refused += 1;
    }
  });
  await fc.assert(property, { seed, numRuns: numRuns * times, examples: examples.map((input) => [input]) });
}

const world = new World();
const { calendar, campaigns, schedules } = world.core;
const NIGHT = { cron: '0 22 * * *', duration: '6h' };
for (const name of ['patch-night', 'weekend']) await putWindow(world, name, NIGHT);

const USES = {
  Upgrade: (intent) => world.core.planner.preview(intent, ADMIN),
  Campaign: (campaign) => campaigns.preview(campaign, ADMIN),
  Schedule: (schedule) => schedules.preview(schedule, ADMIN),
  async Window(window) {
    await calendar.putWindow('odd', window, ADMIN);
    await world.plan({ cluster: 'iks-vpc', change: PATCH, window: 'odd' });
  },
  async Freeze(freeze) {
    await calendar.putFreeze('odd', freeze, ADMIN);
    await world.plan({ cluster: 'iks-vpc', change: PATCH, window: 'weekend', notBefore: '2030-12-24T00:00:00Z' });
    await calendar.deleteFreeze('odd', ADMIN);
  },
};

await fuzz('documents', 600, documents, (document) => {
  const kind = Object.keys(USES).find((known) => known === document.kind) ?? 'Upgrade';
  return USES[kind](validate(FILE_SCHEMAS[kind], document));
});

await fuzz('files', 500, files, (text) => parseDocumentFile(Buffer.from(text), 'file.yaml'));

const cluster = { id: 'id', name: 'a'.repeat(63), provider: 'iks', connection: 'ibm' };
await fuzz('patterns', 2000, patterns, (pattern) => matchesCluster([pattern], cluster), [
  `${'{*,*}'.repeat(50)}X`,
  `${'*?'.repeat(126)}X`,
  `${'('.repeat(80)}*${')+'.repeat(80)}X`,
  '*\\\\\\\\',
  '[][:alpha:',
]);

const clusters = fc.constantFrom('iks-vpc', 'rke2-vsphere');
await fuzz('versions', 200, fc.tuple(clusters, versions, versions), async ([name, version, other]) => {
  parseVersionField(version);
  compareVersions(version, other);
  await world.plan({ cluster: name, change: { type: 'kubernetes-version', version } });
  await world.plan({ cluster: name, change: { type: 'patch', atLeast: version } });
});

const flagNames = fc.constantFrom(...flagsOfMinor(33).keys(), 'constructor', 'toString');
await fuzz('flags', 1000, fc.tuple(flagNames, flagValues), ([name, value]) => {
  const { set } = validate(changeSchema, { type: 'kubelet-args', set: [`${name}=${value}`] });
  const [blocker] = blockersIn(checkFlags(set, 33));
  if (blocker) throw new DroverError('invalid', blocker.code, blocker.message);
});

if (world.errors.length > 0) throw world.errors[0].err;
process.stdout.write(JSON.stringify(counts));
