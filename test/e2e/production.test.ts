import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import pg from 'pg';
import { Webhook } from 'standardwebhooks';
import { Agent, request } from 'undici';
import { tokenKind } from '../../src/auth/token-stream.js';
import { systemClock } from '../../src/platform/clock.js';
import { Database } from '../../src/platform/database/database.js';
import { hashOf, StreamRepository } from '../../src/platform/store/stream-repository.js';
import { PostgresStore } from '../../src/platform/store/postgres-store.js';
import { runCli, startDrover, startSimulator } from '../support/drover.js';
import { describeWith, eventually, Scope } from '../support/processes.js';
import { query, startPostgres } from '../support/servers.js';
import { PATCH } from '../support/world.js';
import { startSeaweed } from '../support/seaweed.js';
import { bearer, HOSTILE, startReceiver, writeJson } from '../support/ops.js';

const Bucket = 'audit';
const PLANTED = {
  DROVER_ADMIN_TOKEN: 'planted-admin-token',
  IBMCLOUD_API_KEY: 'planted-ibm-api-key',
  COS_HMAC_ACCESS_KEY_ID: 'planted-access-key-id',
  COS_HMAC_SECRET_ACCESS_KEY: 'planted-secret-access-key',
  RANCHER_TOKEN_KEY: 'token-abcde:planted-rancher-token',
  WEBHOOK_SECRET: `whsec_${Buffer.from('planted-webhook-secret').toString('base64')}`,
};

describeWith(
  'weed',
  'initdb',
  'openssl',
)('two processes on PostgreSQL, with an archive and notifications', () => {
  const scope = new Scope();
  const answers = [];
  const bearerTokensSeen = new Set();
  const faults = { storage: false, writing: false, provider: false };
  let drover, worker, postgres, seaweed, webhook, slack, certificate, operator, rolled;

  async function api(method, path, body, token = PLANTED.DROVER_ADMIN_TOKEN) {
    const answer = await drover.api(method, path, body, bearer(token));
    answers.push(answer.body);
    return answer.body;
  }
  const reaches = (id, status) => eventually(async () => (await api('GET', `/v1/upgrades/${id}`)).status === status);
  const archiveCheck = async () => (await api('GET', '/v1/diagnostics')).checks.find(({ name }) => name === 'archive');
  const sql = (statement, values) => query(postgres.url, statement, values);
  const drained = () => eventually(async () => (await sql('SELECT FROM archive_outbox')).length === 0);
  const verify = () => api('GET', '/v1/audit/verification');
  const delivered = ({ requests }) => requests.filter(({ status }) => status === 200);

  async function archived() {
    const { Contents } = await seaweed.s3.listObjectsV2({ Bucket }).promise();
    const read = async ({ Key }) => ({ Key, ...(await seaweed.s3.getObject({ Bucket, Key }).promise()) });
    return Promise.all(Contents.map(read));
  }

  async function forward(origin, { method, url, headers, body }) {
    const answer = await request(origin + url, { method, headers, body: body || undefined });
    return { status: answer.statusCode, headers: answer.headers, body: await answer.body.text() };
  }

  /** This error repeats the credentials, as a careless gateway's error would. */
  function echo(status, { headers, body }) {
    const message = `refused ${headers.authorization} ${body} ${PLANTED.IBMCLOUD_API_KEY}`;
    return { status, body: JSON.stringify({ code: 'E0000', description: message, message, errorMessage: message }) };
  }

  beforeAll(async () => {
    const simulator = await startSimulator(scope, { speed: 3000 });
    simulator.sim.ibm.iam.keys.set(PLANTED.IBMCLOUD_API_KEY, 'Administrator');
    [postgres, seaweed] = await Promise.all([
      startPostgres(scope),
      startSeaweed(scope, {
        accessKeyId: PLANTED.COS_HMAC_ACCESS_KEY_ID,
        secretAccessKey: PLANTED.COS_HMAC_SECRET_ACCESS_KEY,
      }),
    ]);
    await seaweed.s3.createBucket({ Bucket, ObjectLockEnabledForBucket: true }).promise();
    const storage = await startReceiver(scope, (sent) => {
      const refusal = (status, code) => ({
        status,
        body: `<Error><Code>${code}</Code><Message>${sent.headers.authorization}</Message></Error>`,
      });
      if (faults.storage) return refusal(503, 'Down');
      return faults.writing && sent.method === 'PUT' ? refusal(403, 'AccessDenied') : forward(seaweed.endpoint, sent);
    });
    const ibm = new URL(simulator.variables.IBMCLOUD_CS_API_ENDPOINT);
    const provider = await startReceiver(scope, (sent) => {
      bearerTokensSeen.add(sent.headers.authorization.replace('Bearer ', ''));
      return faults.provider && sent.url.includes('replaceWorker') ? echo(400, sent) : forward(ibm.origin, sent);
    });
    const rancher = await startReceiver(scope, (sent) => echo(500, sent));
    webhook = await startReceiver(scope, () => 500);
    slack = await startReceiver(scope);

    const env = {
      ...simulator.variables,
      ...PLANTED,
      IBMCLOUD_CS_API_ENDPOINT: provider.url + ibm.pathname,
      RANCHER_URL: rancher.url,
      DATABASE_URL: postgres.url.replace('postgres@', 'postgres:planted-database-password@'),
      DROVER_ARCHIVE_BUCKET: Bucket,
      DROVER_ARCHIVE_ENDPOINT: storage.url,
      DROVER_LOG_LEVEL: 'debug',
      DROVER_CONSOLE_URL: 'http://127.0.0.1:1',
      SLACK_URL: `${slack.url}/services/planted-slack-path`,
    };
    const config = writeJson(scope, {
      policies: [{ clusters: ['iks-vpc'], require: ['approval'] }],
      notifications: [
        { name: 'hook', type: 'webhook', url: webhook.url, secret: { env: 'WEBHOOK_SECRET' } },
        { name: 'chat', type: 'slack', url: { env: 'SLACK_URL' } },
      ],
    });
    const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(scope.directory(), name));
    const subject = ['-subj', '/CN=drover', '-addext', 'subjectAltName=IP:127.0.0.1'];
    execFileSync(
      'openssl',
      ['req', '-x509', '-newkey', 'ed25519', '-nodes', '-keyout', key, '-out', cert, ...subject],
      { stdio: 'ignore' },
    );
    certificate = readFileSync(cert, 'utf8');
    [drover, worker] = await Promise.all([
      startDrover(scope, env, ['--config', config]),
      startDrover(scope, { ...env, DROVER_TLS_CERT: cert, DROVER_TLS_KEY: key }, [
        '--config',
        config,
        '--role',
        'worker',
      ]),
    ]);
    const made = await drover.api(
      'POST',
      '/v1/tokens',
      { name: 'ci', role: 'operator' },
      bearer(PLANTED.DROVER_ADMIN_TOKEN),
    );
    operator = made.body.token;
  });
  afterAll(() => scope.close());

  it('serves TLS, and metrics from a worker', async () => {
    const dispatcher = new Agent({ connect: { ca: certificate } });
    scope.defer(() => dispatcher.destroy());
    const answer = await request(`${worker.url.replace('http', 'https')}/metrics`, {
      dispatcher,
      headers: bearer(operator),
    });
    expect(await answer.body.text()).toContain('drover_database_up 1');
    await expect(fetch(`${worker.url}/healthz`)).rejects.toThrow();
  });

  it('rolls a cluster while the bucket and a webhook are down', async () => {
    expect(await archiveCheck()).toMatchObject({
      status: 'ok',
      message: expect.stringContaining('It has Object Lock'),
    });
    Object.assign(faults, { storage: true, provider: true });
    const intent = { cluster: 'ibm:iks-vpc', change: PATCH, pools: ['edge'], reason: HOSTILE, rollout: { retries: 0 } };
    rolled = (await api('POST', '/v1/upgrades', intent, operator)).id;
    await api('POST', `/v1/upgrades/${rolled}/approve`);
    await reaches(rolled, 'halted');
    faults.provider = false;
    await api('POST', `/v1/upgrades/${rolled}/retry`);
    await reaches(rolled, 'succeeded');
    expect(await archiveCheck()).toMatchObject({ status: 'failed', hint: expect.stringContaining('No event is lost') });
    expect((await verify()).code).toBe('ARCHIVE_UNAVAILABLE');
    expect(await api('GET', '/metrics')).toMatch(/^drover_archive_pending_events [1-9]/m);
    await eventually(() => delivered(slack).length >= 4);
    expect(delivered(webhook)).toEqual([]);
  });

  it('then archives every event once, under Object Lock', async () => {
    faults.storage = false;
    webhook.answer = () => 200;
    await drained();
    const objects = await archived();
    const lines = (text) => text.trimEnd().split('\n').sort();
    const all = lines(await api('GET', '/v1/events?format=jsonl'));
    expect(lines(objects.map(({ Body }) => Body).join(''))).toEqual(all);
    expect(new Set(objects.map(({ ObjectLockMode }) => ObjectLockMode))).toEqual(new Set(['COMPLIANCE']));
    expect(await verify()).toMatchObject({ ok: true, events: all.length, archive: { pending: 0 }, faults: [] });
  });

  it('and delivers each notification, signed, under one id however often it was sent', async () => {
    await eventually(() => delivered(webhook).length >= 4);
    const notices = delivered(webhook)
      .map(({ body, headers }) => new Webhook(PLANTED.WEBHOOK_SECRET).verify(body, headers))
      .sort((a, b) => a.timestamp.localeCompare(b.timestamp));
    expect(notices.map(({ type, data }) => ({ type, id: data.id, status: data.status }))).toEqual([
      { type: 'upgrade.approval_needed', id: rolled, status: 'waiting' },
      { type: 'upgrade.started', id: rolled, status: 'running' },
      { type: 'upgrade.halted', id: rolled, status: 'halted' },
      { type: 'upgrade.ended', id: rolled, status: 'succeeded' },
    ]);
    expect(new Set(webhook.requests.map(({ headers, body }) => headers['webhook-id'] + body)).size).toBe(4);
    const messages = slack.requests.map(({ body }) => JSON.parse(body));
    expect(messages).toHaveLength(4);
    expect(messages[0]).toMatchObject({
      mrkdwn: false,
      text: expect.stringContaining(String.raw`Reason: =1+1\n| row |\u001b[31m &lt;!channel&gt;`),
    });
  });

  it('tells of a campaign that waits for approval, and of its end', async () => {
    const waves = [{ name: 'all', clusters: ['ibm:iks-vpc'] }];
    await api('PUT', '/v1/campaigns/patch', { intent: { change: PATCH, ticket: 'CHG-2' }, waves }, operator);
    await eventually(() => delivered(webhook).length === 5);
    expect((await api('POST', '/v1/campaigns/patch/approve', {}, operator)).code).toBe('OWN_APPROVAL');
    await api('POST', '/v1/campaigns/patch/abort');
    await eventually(() => delivered(webhook).length === 6);
    expect(
      delivered(webhook)
        .slice(4)
        .map(({ body }) => JSON.parse(body)),
    ).toMatchObject([
      { type: 'campaign.approval_needed', data: { id: 'patch', ticket: 'CHG-2', clusters: [{ name: 'iks-vpc' }] } },
      { type: 'campaign.ended', data: { status: 'aborted' } },
    ]);
  });

  it('lets no planted secret into logs, events, answers, metrics, notifications or the archive', async () => {
    for (const path of ['/metrics', '/v1/clusters', '/v1/tokens', `/v1/events?upgrade=${rolled}&format=markdown`])
      await api('GET', path);
    const logs = drover.process.stderr + worker.process.stderr;
    const places = {
      logs,
      answers,
      database: [await sql('SELECT * FROM events'), await sql('SELECT * FROM streams')],
      archive: (await archived()).map(({ Body }) => String(Body)),
      notifications: [...webhook.requests, ...slack.requests].map(({ body }) => body),
    };
    for (const [place, content] of Object.entries(places)) {
      const text = JSON.stringify(content);
      const secrets = ['planted-', PLANTED.WEBHOOK_SECRET, operator, ...bearerTokensSeen];
      // The marker proves that the repeated credentials reached each place and were redacted there.
      expect({
        place,
        leaked: secrets.filter((secret) => text.includes(secret)),
        redacted: text.includes('[secret]'),
      }).toEqual({ place, leaked: [], redacted: true });
    }
    const lines = logs
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines).toContainEqual(expect.objectContaining({ level: 'warn', msg: 'UpgradeHalted', upgrade: rolled }));
  });

  it('archives an event that is committed after a later one', async () => {
    const slow = new pg.Client(postgres.url);
    await slow.connect();
    await slow.query('BEGIN');
    await slow.query(
      `WITH gone AS (DELETE FROM events WHERE stream_id = 'token:ci' RETURNING *)
       INSERT INTO events (stream_id, sequence, type, schema_version, at, actor_type, actor_name, data, previous_hash, hash)
       SELECT stream_id, sequence, type, schema_version, at, actor_type, actor_name, data, previous_hash, hash FROM gone`,
    );
    await api('POST', '/v1/tokens', { name: 'later', role: 'viewer' });
    await drained();
    await slow.query('COMMIT');
    await slow.end();
    await drained();
    expect((await archived()).filter(({ Body }) => String(Body).includes('"token:ci"'))).toHaveLength(2);
    expect((await verify()).faults).toEqual([]);
  });

  it('archives, exports and verifies more events than fit in one batch', async () => {
    const database = await Database.open({ databaseUrl: postgres.url }, console);
    const repository = new StreamRepository(tokenKind, {
      store: new PostgresStore(database.prisma),
      clock: systemClock,
    });
    const revocations = Array(2500).fill({ type: 'TokenRevoked', data: { name: 'many' } });
    await repository
      .update('token:many', { type: 'token', name: 'bulk' }, () => revocations)
      .finally(() => database.close());
    await drained();
    expect((await api('GET', '/v1/events?actor=bulk&format=csv')).trimEnd().split('\n')).toHaveLength(2501);
    const [{ count }] = await sql('SELECT count(*)::int FROM events');
    expect(await verify()).toMatchObject({ ok: true, events: count, archive: { pending: 0 } });
  });

  it('has doctor warn of a bucket that can be read but not written', async () => {
    faults.writing = true;
    await api('POST', '/v1/tokens', { name: 'unwritten', role: 'viewer' });
    await eventually(async () => (await archiveCheck()).message.includes('AccessDenied'));
    expect((await archiveCheck()).status).toBe('warning');
    faults.writing = false;
    await drained();
  });

  /** Damages the database, verifies, and puts everything back. */
  async function firstFaultAfter(...statements) {
    await sql('CREATE TABLE events_before AS TABLE events; CREATE TABLE streams_before AS TABLE streams');
    for (const statement of statements) await sql(statement.replaceAll('ROLLED', `'${rolled}'`));
    const { ok, faults } = await verify();
    await sql(`SET session_replication_role = replica; DELETE FROM events; DELETE FROM streams;
      INSERT INTO streams TABLE streams_before; INSERT INTO events TABLE events_before; DROP TABLE events_before, streams_before`);
    return { ok, code: faults[0]?.code, streamId: faults[0]?.streamId, sequence: faults[0]?.sequence };
  }

  it.each([
    ['EVENT_ALTERED', 2, [`UPDATE events SET actor_name = 'other' WHERE stream_id = ROLLED AND sequence IN (2, 9)`]],
    ['EVENT_MISSING', 5, ['DELETE FROM events WHERE stream_id = ROLLED AND sequence = 5']],
    ['EVENT_MISSING', 8, ['DELETE FROM events WHERE stream_id = ROLLED AND sequence >= 8']],
    ['EVENT_MISSING', 1, ['DELETE FROM events WHERE stream_id = ROLLED', 'DELETE FROM streams WHERE id = ROLLED']],
  ])('finds %s at event %i', async (code, sequence, statements) => {
    expect(await firstFaultAfter(...statements)).toEqual({ ok: false, code, streamId: rolled, sequence });
  });

  it('finds a chain that was rewritten with sound hashes', async () => {
    const [event] = (await api('GET', '/v1/events?actor=admin')).items.filter(
      ({ streamId }) => streamId === 'token:later',
    );
    const hash = hashOf({ ...event, actor: { type: 'token', name: 'other' } });
    const fault = await firstFaultAfter(
      `UPDATE events SET actor_name = 'other', hash = '${hash}' WHERE stream_id = 'token:later'`,
      `UPDATE streams SET hash = '${hash}' WHERE id = 'token:later'`,
    );
    expect(fault).toEqual({ ok: false, code: 'EVENT_ALTERED', streamId: 'token:later', sequence: 1 });
  });

  it('sees past a deletion in a locked bucket, and names an event that was altered there', async () => {
    const { Key, Body } = (await archived()).find((object) => String(object.Body).includes('UpgradeApproved'));
    await seaweed.s3.deleteObject({ Bucket, Key }).promise();
    expect((await verify()).faults).toEqual([]);
    await seaweed.s3
      .putObject({ Bucket, Key, Body: String(Body).replace('UpgradeApproved', 'UpgradeResumed') })
      .promise();
    const { status, stdout } = await runCli(scope, ['audit', 'verify'], {
      DROVER_URL: drover.url,
      DROVER_TOKEN: PLANTED.DROVER_ADMIN_TOKEN,
    });
    expect({ exitCode: status, stdout }).toEqual({
      exitCode: 1,
      stdout: expect.stringMatching(new RegExp(`^ARCHIVE_ALTERED: Event \\d+ of ${rolled}`)),
    });
  });

  it('names an event that never reached the archive', async () => {
    faults.storage = true;
    await api('DELETE', '/v1/tokens/later');
    await sql('DELETE FROM archive_outbox');
    faults.storage = false;
    expect((await verify()).faults).toContainEqual(
      expect.objectContaining({ code: 'NOT_IN_ARCHIVE', streamId: 'token:later', sequence: 2 }),
    );
  });

  it('is not ready without its database, and still gives metrics to the first admin token', async () => {
    expect((await api('GET', '/readyz')).status).toBe('ok');
    await postgres.process.stop();
    expect({ readyz: (await api('GET', '/readyz')).status, healthz: (await api('GET', '/healthz')).status }).toEqual({
      readyz: 503,
      healthz: 'ok',
    });
    expect(await api('GET', '/metrics')).toContain('drover_database_up 0');
    expect((await api('GET', '/v1/me', undefined, operator)).code).toBe('DATABASE_UNAVAILABLE');
    expect(drover.process.stderr).not.toContain('planted-');
  });
});
