// Has release 0.1.0 write a dump and a data directory, with tokens and with Rancher upgrades in flight:
//   node --import ./scripts/lib/typescript.js test/integration/releases/make-in-flight.ts CHECKOUT
// CHECKOUT is a built checkout of commit ab4052c. Its code runs against today's simulator, so that the test can bring that
// simulator to the same point by repeating the requests. Run this again if the simulator comes to name its objects otherwise.
import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { brotliCompressSync, constants, gzipSync } from 'node:zlib';
import { providePrograms } from '../../../scripts/lib/programs.js';
import { eventually, findProgram, freePort, Scope } from '../../support/processes.js';
import { startPostgres } from '../../support/servers.js';
import { ADMIN, START } from '../../support/world.js';
import { connect, FILES, UPGRADES } from './in-flight.js';

const checkout = resolve(process.argv[2]);
const released = (path) => import(join(checkout, path));
const { World } = await released('test/support/world.ts');
const { Database } = await released('src/platform/database/database.ts');
const { PostgresStore } = await released('src/platform/store/postgres-store.ts');
const { Tokens } = await released('src/auth/tokens.ts');

const TOKENS = [
  { name: 'pipeline', role: 'operator', clusters: ['eks-*'] },
  { name: 'expired', role: 'viewer', expiresIn: '1m' },
  { name: 'revoked', role: 'admin' },
];

async function makeTokens({ runtime }) {
  const service = new Tokens(runtime);
  const tokens = {};
  for (const request of TOKENS) tokens[request.name] = (await service.create(request, ADMIN)).token;
  await service.revoke('revoked', ADMIN);
  return tokens;
}

/** Each upgrade is reconciled until it has reached its point, and then no more, as if its worker had been stopped. */
async function runUpgrades(world) {
  const open = new Map();
  for (const [cluster, { intent }] of Object.entries(UPGRADES))
    open.set(cluster, await world.submit({ cluster, ...intent }, ADMIN, { idempotencyKey: cluster }));
  for (; open.size > 0; world.now += 5000) {
    if (world.now > START + 3_600_000) throw new Error(`Never reached: ${[...open.keys()]}\n${await world.describe()}`);
    for (const [cluster, id] of open) {
      await world.core.dispatcher.run(id);
      const placed = (await world.store.load(id)).state.holds.map((hold) => hold.id);
      const disrupted = world.record.disruptions.filter((one) => one.cluster === cluster).length;
      const wanted = UPGRADES[cluster];
      if (wanted.holds.every((hold) => placed.includes(hold)) && disrupted >= wanted.disrupted) open.delete(cluster);
    }
  }
}

async function fill(settings) {
  const world = new World({ fleet: false });
  const database = await Database.open(settings, world.runtime.log);
  try {
    connect(world, new PostgresStore(database.prisma));
    const requests = [];
    const handle = world.sim.handle.bind(world.sim);
    world.sim.handle = (request, at) => {
      const answer = handle(request, at);
      const { method, url, headers, body } = request;
      if (method !== 'GET' && answer.status < 300) requests.push({ at, method, url, headers, body });
      return answer;
    };
    const tokens = await makeTokens(world);
    await runUpgrades(world);
    return { at: world.now, requests, tokens };
  } finally {
    await database.close();
  }
}

async function makeDump(scope) {
  const { url } = await startPostgres(scope);
  const made = await fill({ databaseUrl: url });
  const pgDump = join(dirname(realpathSync(findProgram('initdb'))), 'pg_dump');
  const sql = execFileSync(pgDump, ['--inserts', '--no-owner', url], { encoding: 'utf8', maxBuffer: 2 ** 26 });
  // Without psql's own commands any client can load it.
  writeFileSync(FILES.dump, gzipSync(sql.replace(/^\\(un)?restrict .*$/gm, '')));
  return made;
}

async function makeDataDirectory(scope) {
  const dataDir = scope.directory();
  // The service itself makes the directory, with the queue's tables and the admin token. It is given no provider.
  const args = [join(checkout, 'bin/drover.js'), 'serve', '--port', String(await freePort()), '--data-dir', dataDir];
  const service = scope.spawn(process.execPath, args, { env: { HOME: scope.directory() } });
  await eventually(() => service.stderr.includes('Drover is ready'), 60_000);
  await service.stop('SIGTERM');
  const made = await fill({ dataDir });
  const tar = execFileSync('tar', ['-c', '-C', dataDir, '.'], { maxBuffer: 2 ** 28 });
  const params = { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 };
  writeFileSync(FILES.dataDirectory, brotliCompressSync(tar, { params }));
  return { ...made, adminToken: readFileSync(join(dataDir, 'admin-token'), 'utf8').trim() };
}

process.env.PATH = providePrograms();
const scope = new Scope();
try {
  const [dump, dataDirectory] = [await makeDump(scope), await makeDataDirectory(scope)];
  deepStrictEqual(dataDirectory.requests, dump.requests);
  const { at, requests } = dump;
  const tokens = { dump: dump.tokens, dataDirectory: { ...dataDirectory.tokens, admin: dataDirectory.adminToken } };
  writeFileSync(FILES.outside, gzipSync(JSON.stringify({ at, requests, tokens })));
} finally {
  await scope.close();
}
