import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { endSilence, makeSilence } from '../../src/monitoring/alertmanager.js';
import { readChecks } from '../../src/monitoring/check.js';
import { Endpoint } from '../../src/monitoring/endpoint.js';
import { fillMatcher } from '../../src/monitoring/matchers.js';
import { Config } from '../../src/platform/config.js';
import { createNetworkTransport } from '../../src/platform/network-transport.js';
import { startDrover, startSimulator } from '../support/drover.js';
import { writeJson } from '../support/ops.js';
import { describeWith, eventually, findProgram, freePort, Scope } from '../support/processes.js';
import { addCluster, PATCH } from '../support/world.js';

const ALERTMANAGER = findProgram('alertmanager') ? 'alertmanager' : 'prometheus-alertmanager';
const PASSWORD = 'a-password-for-the-test';
const PASSWORD_HASH = '$2b$04$xB3o1j9RQuiz3JMHz4KUJes9hbNhA3ujynEBK39apDiTcohcTKpkS';
const ODD = 'a.*"\'`\\ ${x}, é+|(\n#';
const MANUAL = parse(
  /```yaml\n([^]*?)```/.exec(readFileSync(new URL('../../docs/concepts/health-checks.md', import.meta.url), 'utf8'))[1],
);

/** Each series has its name, its labels, and its value at each step of 30 s. */
const SERIES = [
  ['http_requests_total', { cluster: 'prod-a', code: '200' }, (step) => step * 100],
  ['http_requests_total', { cluster: 'sick', code: '200' }, (step) => step * 90],
  ['http_requests_total', { cluster: 'sick', code: '503' }, (step) => step * 10],
  ['http_requests_total', { cluster: 'idle', code: '200' }, () => 5],
  ['ceph_health_status', { cluster: 'prod-a' }, () => 0],
  ['ceph_health_status', { cluster: 'sick' }, () => 1],
  ['longhorn_volume_robustness', { cluster: 'prod-a', state: 'healthy' }, () => 1],
  ['longhorn_volume_robustness', { cluster: 'prod-a', state: 'degraded' }, () => 0],
  ['longhorn_volume_robustness', { cluster: 'sick', state: 'degraded' }, () => 1],
  ['longhorn_volume_robustness', { cluster: 'older', volume: 'a' }, () => 1],
  ['longhorn_volume_robustness', { cluster: 'older-sick', volume: 'a' }, () => 1],
  ['longhorn_volume_robustness', { cluster: 'older-sick', volume: 'b' }, () => 2],
  ['named', { cluster: ODD }, () => 1],
  ['named', { cluster: 'a-other' }, () => 2],
];

describeWith(
  'openssl',
  'prometheus',
  'promtool',
  ALERTMANAGER,
)('the real Prometheus and Alertmanager', () => {
  const scope = new Scope();
  const transport = createNetworkTransport(() => undefined);
  const outside = (checks) => ({ config: new Config({ PASSWORD }, { checks }), transport });
  const ask = (entry, name) => readChecks(outside([{ name: 'test', ...entry }]))[0].ask({ id: 'c1', name });
  /** An entry of the manual, sent to the servers of this test. */
  const local = (entry) => ({
    ...entry,
    ...(entry.prometheus
      ? { prometheus: { ...entry.prometheus, ...prometheus } }
      : { alertmanager: { ...entry.alertmanager, ...alertmanager } }),
  });
  const received = [];
  let prometheus, alertmanager, drover, simulator;

  async function callAlertmanager(path, body) {
    const sent = body && {
      method: 'POST',
      body: JSON.stringify(body),
      headers: { 'content-type': 'application/json' },
    };
    const text = await (await fetch(`${alertmanager.url}/api/v2/${path}`, sent)).text();
    return text && JSON.parse(text);
  }
  const fire = (labels, rest) => callAlertmanager('alerts', [{ labels: { severity: 'critical', ...labels }, ...rest }]);

  function issueCertificates(directory) {
    const [ca, caKey, cert, key] = ['ca.pem', 'ca.key', 'cert.pem', 'key.pem'].map((name) => join(directory, name));
    const issue = (...flags) =>
      execFileSync(
        'openssl',
        [...'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'.split(' '), ...flags],
        { stdio: 'ignore' },
      );
    issue('-subj', '/CN=ca', '-out', ca, '-keyout', caKey);
    const leaf = ['-addext', 'subjectAltName=IP:127.0.0.1', '-addext', 'basicConstraints=CA:FALSE'];
    issue('-subj', '/CN=server', '-CA', ca, '-CAkey', caKey, ...leaf, '-out', cert, '-keyout', key);
    return { ca, cert, key };
  }

  async function startPrometheus({ ca, cert, key }) {
    const [data, port, now] = [scope.directory(), await freePort(), Math.floor(Date.now() / 1000)];
    const lines = SERIES.flatMap(([name, labels, valueAt]) => {
      const pairs = Object.entries(labels).map(([label, value]) => `${label}=${JSON.stringify(value)}`);
      return Array.from({ length: 21 }, (_, step) => `${name}{${pairs}} ${valueAt(step)} ${now - 600 + step * 30}\n`);
    });
    const file = join(scope.directory(), 'series.txt');
    writeFileSync(file, `${lines.join('')}# EOF\n`);
    execFileSync('promtool', ['tsdb', 'create-blocks-from', 'openmetrics', file, data]);
    const web = { tls_server_config: { cert_file: cert, key_file: key }, basic_auth_users: { drover: PASSWORD_HASH } };
    scope.spawn('prometheus', [
      `--config.file=${writeJson(scope, {})}`,
      `--web.config.file=${writeJson(scope, web)}`,
      `--web.listen-address=127.0.0.1:${port}`,
      `--storage.tsdb.path=${data}`,
    ]);
    const basicAuth = { username: 'drover', password: { env: 'PASSWORD' } };
    prometheus = { url: `https://127.0.0.1:${port}`, basicAuth, caCerts: { file: ca } };
  }

  async function startAlertmanager() {
    const port = await freePort();
    const config = {
      route: { receiver: 'none' },
      receivers: [{ name: 'none' }],
      inhibit_rules: [{ source_matchers: ['alertname=Cause'], target_matchers: ['alertname=Effect'] }],
    };
    scope.spawn(ALERTMANAGER, [
      `--config.file=${writeJson(scope, config)}`,
      `--web.listen-address=127.0.0.1:${port}`,
      `--storage.path=${scope.directory()}`,
      '--cluster.listen-address=',
    ]);
    alertmanager = { url: `http://127.0.0.1:${port}` };
  }

  /** Stands for a hook, a webhook and a bucket behind the private CA. */
  async function startReceiver({ cert, key }) {
    const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (request, response) => {
      received.push(`${request.method} /${request.url.split(/[/?]/)[1]}`);
      request.resume().on('end', () => response.end(request.url === '/hook' ? '{"verdict":"go"}' : ''));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    scope.defer(() => server.close().closeAllConnections());
    return `https://127.0.0.1:${server.address().port}`;
  }

  beforeAll(async () => {
    const files = issueCertificates(scope.directory());
    await Promise.all([startPrometheus(files), startAlertmanager()]);
    const receiver = await startReceiver(files);
    simulator = await startSimulator(scope, { fleet: false });
    for (const name of ['prod-a', 'sick']) addCluster(simulator.sim, name, ['a'], 2);
    const signed = { secret: { env: 'PASSWORD' }, caCerts: { file: files.ca } };
    const config = {
      checks: [
        ...MANUAL.checks.map(local),
        { name: 'typo', clusters: ['sick'], deadline: '1s', prometheus: { ...prometheus, query: 'sum(up', max: 1 } },
      ],
      silences: MANUAL.silences.map(local),
      hooks: [{ name: 'smoke', url: `${receiver}/hook`, ...signed }],
      notifications: [{ name: 'pager', type: 'webhook', url: `${receiver}/pager`, ...signed }],
    };
    const env = {
      ...simulator.variables,
      PASSWORD,
      DROVER_ARCHIVE_BUCKET: 'bucket',
      DROVER_ARCHIVE_ENDPOINT: receiver,
      DROVER_ARCHIVE_CA_FILE: files.ca,
      COS_HMAC_ACCESS_KEY_ID: 'an-access-key',
      COS_HMAC_SECRET_ACCESS_KEY: 'a-secret-key',
    };
    drover = await startDrover(scope, env, ['--config', writeJson(scope, config)]);
    await eventually(async () => (await ask({ prometheus: { ...prometheus, query: '1', max: 1 } }, '')).passes);
    await eventually(() => callAlertmanager('status'));
  });
  afterAll(() => scope.close());

  it.each([
    ['error-rate', 'prod-a', true, 0],
    ['error-rate', 'sick', false, expect.closeTo(0.1)],
    ['error-rate', 'idle', false, null],
    ['error-rate', 'absent', false, null],
    ['ceph', 'prod-a', true, 0],
    ['ceph', 'sick', false, 1],
    ['longhorn', 'prod-a', true, 0],
    ['longhorn', 'sick', false, 1],
    ['longhorn', 'older', true, 0],
    ['longhorn', 'older-sick', false, 1],
    ['longhorn', 'absent', false, null],
  ])("run the manual's %s on the cluster %s, where it passes: %s", async (name, cluster, passes, value) => {
    expect(await ask(local(MANUAL.checks.find((check) => check.name === name)), cluster)).toMatchObject({
      passes,
      value,
    });
  });

  it.each([
    ['self-signed|unable to', { caCerts: undefined }],
    ['HTTP 401', { basicAuth: undefined }],
    ['gives a matrix', { query: 'named[5m]' }],
  ])('give no pass, and say: %s', async (cause, change) => {
    expect(await ask({ prometheus: { ...prometheus, query: '1', max: 1, ...change } }, '')).toMatchObject({
      passes: false,
      message: expect.stringMatching(cause),
    });
  });

  it.each(
    ['=', '=~'].flatMap((operator) => [...'"\'`'].map((quote) => `cluster${operator}${quote}\${cluster}${quote}`)),
  )('take any name as text in %s', async (matcher) => {
    await fire({ alertname: 'Odd', cluster: ODD });
    await fire({ alertname: 'Other', cluster: 'a-other' });
    expect({
      query: await ask({ prometheus: { ...prometheus, query: `sum(named{${matcher}})`, max: 1 } }, ODD),
      alerts: await ask({ alertmanager: { ...alertmanager, matchers: [matcher] } }, ODD),
    }).toMatchObject({ query: { value: 1 }, alerts: { message: 'Check test fails: Odd is firing.' } });
  });

  it('count no inhibited alert, and no alert while its one renewed silence stands', async () => {
    const name = `quiet ${ODD}`;
    await fire({ alertname: 'Cause', cluster: 'elsewhere' });
    await fire({ alertname: 'Effect', cluster: name });
    await fire({ alertname: 'NodeDown', cluster: name, node: 'n.1' });
    const firing = async () =>
      (await ask({ alertmanager: { ...alertmanager, matchers: ['cluster="${cluster}"'] } }, name)).value;
    await eventually(async () => (await firing()) === 1);
    const endpoint = new Endpoint(alertmanager, 'test', 5000, outside());
    const matchers = ['node=~"${node}"', 'cluster="${cluster}"', 'team!="a"'].map((one) =>
      fillMatcher(one, { cluster: name, node: 'n.1' }),
    );
    const terms = { comment: 'renewed', matchers };
    const until = Date.now() + 120_000;
    for (const end of [until - 60_000, until]) await makeSilence(endpoint, terms, Date.now(), end);
    expect({
      firing: await firing(),
      silences: (await callAlertmanager('silences')).filter(({ comment }) => comment === 'renewed'),
    }).toMatchObject({
      firing: 0,
      silences: [{ endsAt: new Date(until).toISOString() }],
    });
    await endSilence(endpoint, terms);
    await eventually(async () => (await firing()) === 1);
  });

  it('are asked by plan and doctor, which name a bad query', async () => {
    const intent = JSON.stringify({ cluster: 'sick', change: PATCH });
    const [plan, doctor] = await Promise.all([drover.cli(['plan', '-f', '-'], intent), drover.cli(['doctor'])]);
    expect(plan.stdout).toContain('Check ceph fails: the value is 1, and must be at most 0.');
    expect(plan.stdout).toContain('Check nothing-critical passes');
    expect(doctor).toMatchObject({ status: 1, stdout: expect.stringMatching(/check typo.*HTTP 400.*parse error/) });
    expect(doctor.stdout).toMatch(/silence 1.*lists its silences/);
  });

  it('halt an upgrade at the deadline, before any write', async () => {
    const { body } = await drover.api('POST', '/v1/upgrades', { cluster: 'sick', change: PATCH });
    expect({ problem: (await drover.settle(body.id)).problem, writes: simulator.record.writes }).toMatchObject({
      problem: { code: 'CHECK_FAILED', message: expect.stringContaining('Check typo fails') },
      writes: [],
    });
  });

  it('hold an upgrade while an alert fires, and then have each node silenced in its turn', async () => {
    const alert = { alertname: 'CheckoutDown', cluster: 'prod-a' };
    await fire(alert);
    const { id } = (await drover.api('POST', '/v1/upgrades', { cluster: 'prod-a', change: PATCH })).body;
    const waitingOn = async () => (await drover.api('GET', `/v1/upgrades/${id}`)).body.waitingOn;
    await eventually(async () => (await waitingOn()).reason === 'CHECK');
    expect((await waitingOn()).message).toBe('Check nothing-critical fails: CheckoutDown is firing.');
    await fire(alert, { endsAt: new Date().toISOString() });
    expect((await drover.settle(id)).status).toBe('succeeded');

    const silences = (await callAlertmanager('silences')).filter(({ comment }) => comment.includes(id));
    const stateOfNode = ({ matchers, status }) =>
      `${matchers.find(({ name }) => name === 'node').value} ${status.state}`;
    expect(silences.map(stateOfNode).sort()).toEqual(
      simulator.record
        .calls('cordon')
        .map(({ target }) => `${target} expired`)
        .sort(),
    );
    const record = JSON.stringify((await drover.api('GET', `/v1/upgrades/${id}/events`)).body);
    expect(record).toContain('CheckPassed');
    expect(record + drover.process.stderr + drover.process.stdout).not.toContain(PASSWORD);
  });

  it('share the private CA with a hook, a notification and the archive', async () => {
    const wanted = ['POST /hook', 'POST /pager', 'PUT /bucket'];
    await eventually(() => wanted.every((call) => received.includes(call))).catch(() => {});
    expect(received).toEqual(expect.arrayContaining(wanted));
  });
});
