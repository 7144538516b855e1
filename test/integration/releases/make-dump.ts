// Adds this version's dump: node --import ./scripts/lib/typescript.js test/integration/releases/make-dump.ts
// A dump that has been released is never made again.
import { execFileSync } from 'node:child_process';
import { realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { providePrograms } from '../../../scripts/lib/programs.js';
import { campaignSchema, scheduleSchema } from '../../../src/contract/campaign.js';
import { windowSchema } from '../../../src/contract/calendar.js';
import { validate } from '../../../src/contract/validate.js';
import { iso } from '../../../src/platform/clock.js';
import { VERSION } from '../../../src/platform/version.js';
import { findProgram, Scope } from '../../support/processes.js';
import { startPostgres } from '../../support/servers.js';
import { ADMIN, PATCH, START } from '../../support/world.js';
import { DUMPED_AT, worldOn } from './support.js';

process.env.PATH = providePrograms();
const scope = new Scope();
try {
  const { url } = await startPostgres(scope);
  const world = await worldOn(scope, url, START);
  const { sim, record, core } = world;
  const patch = (cluster, more) => world.submit({ cluster, change: PATCH, ticket: cluster, ...more });
  const untilReplacing = (cluster) => world.runUntil(() => record.calls('replaceWorker', cluster).length > 0);

  await world.settle(await patch('ended'));
  sim.rancher.add({
    name: 'rke2',
    pools: [
      { name: 'control', roles: ['etcd', 'control-plane'] },
      { name: 'work', size: 2 },
    ],
  });
  await world.roll({ cluster: 'rke2', change: { type: 'image', image: '/dc1/vm/new' }, pools: ['work'] });
  await world.roll({ cluster: 'rke2', change: { type: 'kubelet-args', set: ['max-pods=200'] }, pools: ['work'] });

  const paused = await patch('paused');
  await untilReplacing('paused');
  await world.command(paused, 'pause');
  const { kube, workers } = sim.ibm.cluster('halted');
  kube.deploy({ name: 'ledger', replicas: 2, budget: { minAvailable: 2 }, on: workers.map(({ ip }) => ip) });
  await world.settle(await patch('halted', { rollout: { retries: 0 } }));
  await patch('waiting', { notBefore: iso(DUMPED_AT + 3_600_000) });

  await core.calendar.putWindow(
    'leap-day',
    validate(windowSchema, { timezone: 'Europe/Berlin', cron: '0 2 29 2 *', duration: '6h' }),
    ADMIN,
  );
  await core.calendar.putFreeze('legacy', { clusters: ['legacy-*'], reason: 'Being retired' }, ADMIN);
  await core.schedules.put(
    'rare',
    validate(scheduleSchema, { window: 'leap-day', intent: { change: PATCH }, clusters: ['ended'] }),
    ADMIN,
  );
  const waves = [{ name: 'all', clusters: ['in-campaign'], approval: 'required' }];
  await core.campaigns.put('approve-me', validate(campaignSchema, { intent: { change: PATCH }, waves }), ADMIN);

  await world.runFor(DUMPED_AT - 120_000 - world.now);
  await patch('replacing');
  await untilReplacing('replacing');

  const pgDump = join(dirname(realpathSync(findProgram('initdb'))), 'pg_dump');
  const sql = execFileSync(pgDump, ['--inserts', '--no-owner', url], { encoding: 'utf8', maxBuffer: 2 ** 26 });
  // Without psql's own commands any client can load it.
  writeFileSync(new URL(`${VERSION}.sql.gz`, import.meta.url), gzipSync(sql.replace(/^\\(un)?restrict .*$/gm, '')), {
    flag: 'wx',
  });
} finally {
  await scope.close();
}
