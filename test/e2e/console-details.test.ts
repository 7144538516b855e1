/* global document */
import { writeFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { parse, stringify } from 'yaml';
import { openBrowser } from '../support/browser.js';
import { startDrover, startSimulator, TOKEN } from '../support/drover.js';
import { describeWith, eventually, Scope } from '../support/processes.js';
import { addCluster, PATCH } from '../support/world.js';

describeWith('chromium')('the console', () => {
  const scope = new Scope();
  let drover, page, faults, lab;
  let errorRate = 0;

  beforeAll(async () => {
    const simulator = await startSimulator(scope, { speed: 3000 });
    const config = `${scope.directory()}/config.yaml`;
    const { sim } = simulator;
    lab = sim.rancher.add({
      name: 'lab',
      pools: [
        { name: 'control', roles: ['etcd', 'control-plane'] },
        { name: 'work', size: 2 },
      ],
    });
    for (const name of ['shop', 'store-1', 'store-2', 'store-3']) {
      const { kube } = addCluster(sim, name, ['a', 'b']);
      if (!['shop', 'store-2'].includes(name)) continue;
      kube.deploy({ name: 'db', replicas: 2, antiAffinity: true });
      kube.startFailure = ({ name }) => (name === 'db' ? 'ImagePullBackOff' : undefined);
    }
    addCluster(sim, 'lasting').releases.get('1.33').endOfService = '2099-06-30';
    sim.fault = (request, serve) => {
      if (!request.path.startsWith('/prometheus/')) return serve();
      const data = { resultType: 'scalar', result: [0, String(errorRate)] };
      return { status: 200, headers: {}, body: JSON.stringify({ status: 'success', data }) };
    };
    const prometheus = { url: `${simulator.origin}/prometheus`, query: 'errors', max: 1 };
    const policies = [
      { clusters: ['roks-vpc'], require: ['approval'] },
      { clusters: ['store-3'], require: ['ticket'] },
    ];
    writeFileSync(config, stringify({ policies, checks: [{ name: 'errors', clusters: ['shop'], prometheus }] }));
    drover = await startDrover(scope, simulator.variables, ['--config', config]);
    ({ page, faults } = await openBrowser(scope, drover.url, 'Europe/Berlin'));
  });
  afterEach(async () => {
    await page.unrouteAll();
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => scope.close());

  const button = (name) => page.getByRole('button', { name, exact: true });
  const link = (name) => page.getByRole('link', { name, exact: true });
  const field = (label) => page.getByLabel(label, { exact: true });
  const card = (name) => page.getByRole('region', { name, exact: true });
  const choose = (change) => page.getByRole('radio', { name: new RegExp(`^${change}`) }).check();
  const intent = async () => parse(await page.locator('pre').innerText());
  const api = async (method, path, body, token = TOKEN) =>
    (await drover.api(method, `/v1${path}`, body, { authorization: `Bearer ${token}` })).body;
  const tokenOf = async (name, role, clusters) => (await api('POST', '/tokens', { name, role, clusters })).token;
  const hasFocusInView = (locator) =>
    locator.evaluate((element) => {
      const { top, bottom } = element.getBoundingClientRect();
      return element === document.activeElement && top >= 0 && bottom <= globalThis.innerHeight;
    });

  const confirm = (name) => page.getByRole('dialog').getByRole('button', { name }).click();
  const box = (name) => page.getByRole('checkbox', { name });

  async function visit(path, token = TOKEN) {
    await page.goto('about:blank');
    await page.goto(`${path}#token=${token}`);
  }

  describe('in its form', () => {
    it('shows a refusal at its field, in view and with the focus, until that field is mended', async () => {
      await visit('/upgrades/new?cluster=rke2-vsphere');
      await choose('Kubelet flags');
      await field('Flags to set').fill('max pods=200');
      await page.getByText('Timing and pace').click();
      await field('Soak after each node').fill('soon');
      await page.getByText('Timing and pace').click();
      await button('Show the plan').click();
      await eventually(() => hasFocusInView(field('Flags to set')));
      expect(await page.getByRole('alert').allInnerTexts()).toEqual([
        '"max pods=200" is not a kubelet flag. Write it as name=value, as in max-pods=200.',
      ]);
      await field('Flags to set').fill('max-pods=200');
      expect(await page.getByRole('alert').count()).toBe(0);
      await button('Show the plan').click();
      await eventually(() => hasFocusInView(field('Soak after each node')));
    });

    it('keeps the focus on an acceptance and the form over a reload, and forgets an acceptance on an edit', async () => {
      const acceptance = page.getByRole('checkbox', { name: 'Accept the risk' });
      await visit('/upgrades/new?cluster=rke2-vsphere');
      await choose('Kubelet flags');
      await field('Flags to set').fill('made-up=1');
      await button('Show the plan').click();
      await acceptance.waitFor();
      await acceptance.press('Space');
      await page.getByText('The intent accepts UNKNOWN_KUBELET_FLAG').waitFor();
      expect(await hasFocusInView(acceptance)).toBe(true);
      const typed = await intent();
      await page.reload();
      expect(await intent()).toEqual(typed);

      await button('Show the plan').click();
      await page.route('**/v1/upgrades', (route) => route.abort());
      await button('Submit the upgrade').click();
      await page.getByText('Drover does not answer').waitFor();
      await field('Flags to set').fill('also-made-up=1');
      await button('Show the plan').click();
      expect({
        accepted: await acceptance.isChecked(),
        maySubmit: await button('Submit the upgrade').isEnabled(),
        oldErrors: await page.getByText('Drover does not answer').count(),
      }).toEqual({ accepted: false, maySubmit: false, oldErrors: 0 });
    });

    it('offers only the scopes, fields and pools that a cluster can take', async () => {
      const offers = async () => ({
        scopes: await field('Scope').getByRole('option').allInnerTexts(),
        fields: await page
          .locator('form label')
          .filter({ hasText: /^Image$|launch template v/i })
          .allInnerTexts(),
        pools: await page.getByRole('group', { name: 'Pools' }).getByRole('checkbox').count(),
      });
      await visit('/upgrades/new?cluster=rke2-vsphere');
      await choose('Version');
      expect(await offers()).toEqual({ scopes: [], fields: [], pools: 0 });

      await field('Cluster').selectOption('eks-imported');
      await field('Scope').waitFor();
      expect(await offers()).toEqual({ scopes: ['Control plane only'], fields: [], pools: 0 });
      expect((await intent()).change.scope).toBe('control-plane');
      await choose('Node image');
      expect(await offers()).toEqual({ scopes: [], fields: ['Launch template version'], pools: 3 });

      await field('Cluster').selectOption('eks-managed');
      await field('Scope').waitFor();
      expect((await intent()).pools).toEqual(['general']);
      await choose('Node image');
      expect(await offers()).toEqual({ scopes: [], fields: ['Image'], pools: 1 });
      expect((await intent()).pools).toEqual(['custom']);
      expect(await page.getByRole('radio', { name: 'Recycle' }).count()).toBe(0);
    });

    it('combines changes, and shows the refusal of a part at its field', async () => {
      await visit('/upgrades/new?cluster=rke2-vsphere');
      await choose('Several at once');
      await box('Kubelet flags').check();
      await field('Flags to set').fill('max-pods=200');
      await button('Show the plan').click();
      await page.getByRole('alert').getByText('Choose two or more.').waitFor();
      await box('Recycle').check();
      await field('Older than').fill('a month');
      await button('Show the plan').click();
      await eventually(() => hasFocusInView(field('Older than')));
      // A part that comes before it moves the faulty one to another place in the list.
      await box('Newest patch').check();
      expect(await field('Older than').getAttribute('aria-invalid')).toBe('true');
      await box('Newest patch').uncheck();
      await field('Older than').fill('1s');
      await button('Show the plan').click();
      await page.getByRole('list', { name: 'Steps' }).waitFor();
      expect((await intent()).change).toEqual({
        type: 'combined',
        changes: [
          { type: 'kubelet-args', set: ['max-pods=200'] },
          { type: 'recycle', olderThan: '1s' },
        ],
      });
    });

    it('plans a relative version beside an image, on the pools that take either', async () => {
      await visit('/upgrades/new?cluster=eks-managed');
      await choose('Several at once');
      await box('Version').check();
      await field('To version').fill('latest-2');
      await box('Node image').check();
      await field('Image').fill('ami-0123456789abcdef0');
      await button('Show the plan').click();
      await page.getByRole('list', { name: 'Steps' }).getByText('1.33 → 1.34').first().waitFor();
      expect({
        pools: await page.getByRole('group', { name: 'Pools' }).getByRole('checkbox').count(),
        intent: await intent(),
      }).toMatchObject({
        pools: 2,
        intent: { change: { changes: [{ version: 'latest-2' }, { type: 'image' }] } },
      });
    });

    it('plans a listed relative version, and the recycling of a chosen node with a spare, whose cost it shows', async () => {
      await visit('/upgrades/new?cluster=shop');
      await field('To version').selectOption('latest-1');
      await button('Show the plan').click();
      await page.getByRole('list', { name: 'Steps' }).getByText('→ 1.35').first().waitFor();

      await choose('Recycle');
      await field('Which nodes').selectOption('name');
      await button('Show the plan').click();
      await page.getByRole('alert').getByText('Choose at least one node.').waitFor();
      await box(/default · \d+\w old/)
        .first()
        .check();
      await field('Spare workers in each zone').fill('1');
      await button('Show the plan').click();
      await card('Plan').getByText('SPARE_WORKERS').waitFor();
      expect(await intent()).toMatchObject({ change: { nodes: [expect.any(String)] }, rollout: { maxSurge: 1 } });

      await field('Cluster').selectOption('iks-classic');
      await choose('Recycle');
      expect(await field('Spare workers in each zone').count()).toBe(0);
    });
  });

  describe('on an upgrade', () => {
    const leftovers = async () => ({
      reverts: await button('Revert').count(),
      terraform: await card('To change in your Terraform').count(),
    });

    it('shows node groups with their nodes, and leaves nothing to do after an abort with nothing written', async () => {
      const change = { type: 'kubernetes-version', version: '1.34' };
      const later = { cluster: 'eks-managed', change, pools: ['general'], notBefore: '2099-01-01T00:00:00Z' };
      await visit(`/upgrades/${(await api('POST', '/upgrades', later)).id}`);
      const members = card('Node groups').getByRole('list', { name: 'Its nodes now' }).getByRole('listitem');
      await members.first().waitFor();
      expect(await members.allInnerTexts()).toEqual(Array(3).fill(expect.stringMatching(/^eks-general-/)));
      await card('To change in your Terraform').waitFor();
      await button('Abort').click();
      await confirm('Abort');
      await page.locator('.heading').getByText('Aborted').waitFor();
      expect(await leftovers()).toEqual({ reverts: 0, terraform: 0 });
    });

    it("shows a revert's plan and waits for its risk to be accepted, links the two both ways, and offers no second one", async () => {
      const change = { type: 'kubelet-args', set: ['max-pods=200'] };
      const { id } = await api('POST', '/upgrades', { cluster: 'lab', change, pools: ['work'] });
      await drover.settle(id);
      lab.kube.deploy({ name: 'debug', owner: 'none', replicas: 1 });
      await visit(`/upgrades/${id}`);
      await card('To change in your Terraform').waitFor();

      await button('Revert').click();
      expect(await page.getByRole('dialog').innerText()).toContain(
        'the kubelet settings for max-pods that they had before',
      );
      await page.getByRole('dialog').getByRole('list', { name: 'Steps' }).waitFor();
      expect(await page.getByRole('dialog').getByRole('button', { name: 'Revert' }).isEnabled()).toBe(false);
      await box('Accept the risk').check();
      await confirm('Revert');
      await link(id.slice(0, 8)).waitFor();
      const revert = await drover.settle(page.url().split('/').at(-1));
      expect(revert).toMatchObject({ status: 'succeeded', intent: { accept: ['UNMANAGED_PODS'] } });
      await link(id.slice(0, 8)).click();
      await link(revert.id.slice(0, 8)).waitFor();
      expect(await leftovers()).toEqual({ reverts: 0, terraform: 0 });
    });

    it("shows a check's value, a spare's hold, and the reason of a pod that it waits for", async () => {
      errorRate = 3;
      const { id } = await api('POST', '/upgrades', { cluster: 'shop', change: PATCH, rollout: { maxSurge: 1 } });
      await visit(`/upgrades/${id}`);
      await card('Checks').getByText('the value is 3, and must be at most 1').waitFor();
      errorRate = 0.5;
      await card('Workloads')
        .getByText(/default\/db has 1 of 2 pods Ready.*ImagePullBackOff/)
        .waitFor();
      await card('Checks').getByText('the value is 0.5').waitFor();
      expect(await page.locator('.notice', { hasText: 'Drover has holds on the cluster' }).innerText()).toContain(
        'spare',
      );
      await api('POST', `/upgrades/${id}/pause`);
    });

    it('leads from an unknown id to the list', async () => {
      await visit('/upgrades/0123456789abcdef');
      await page.getByRole('heading', { name: 'No such upgrade' }).waitFor();
      expect(await page.getByRole('main').innerText()).not.toContain('drover');
      await link('See all upgrades').click();
      await card('All upgrades').waitFor();
    });
  });

  it('follows a campaign from its planning, through an approval ahead, to what it went without', async () => {
    const waves = [
      { name: 'canary', clusters: ['store-1'], approval: 'required' },
      {
        name: 'rest',
        clusters: ['store-*'],
        approval: 'required',
        tolerate: 1,
        intent: { rollout: { workloadTimeout: '1s' } },
      },
    ];
    const document = { intent: { change: PATCH }, waves };
    const accepted = await drover.api('PUT', '/v1/campaigns/stores', document, { prefer: 'respond-async' });
    // Three clusters are planned sooner than a page loads, so the page is held at the API's first answer.
    await page.route('**/v1/campaigns/stores', (route) => route.fulfill({ json: accepted.body }));
    await visit('/campaigns/stores');
    expect(await page.getByRole('progressbar', { name: 'clusters planned' }).getAttribute('max')).toBe('3');
    await page.unrouteAll();

    await visit('/campaigns/stores', await tokenOf('onlooker', 'viewer'));
    await card('rest').locator('.refusal').waitFor();
    expect(await button('Approve ahead').count()).toBe(0);
    await visit('/campaigns/stores');
    await card('rest').getByRole('button', { name: 'Approve ahead' }).click();
    await confirm('Approve ahead');
    await card('rest').getByText('approved by admin').waitFor();
    await card('canary').getByText('needs approval').waitFor();
    await button('Approve').click();
    await confirm('Approve');
    await page.locator('.heading').getByText('Partial').waitFor();
    expect({
      shortfall: await card('2 clusters not upgraded').locator('strong, code').allInnerTexts(),
      wave: await card('rest').innerText(),
    }).toEqual({
      shortfall: ['store-3', 'TICKET_REQUIRED', 'store-2', 'WORKLOADS_UNHEALTHY'],
      wave: expect.stringMatching(/tolerates 1 failure[^]*Tolerated: Workloads did not recover[^]*1 cluster left out/),
    });
  });

  it("shows a schedule's drift and its campaigns", async () => {
    await api('PUT', '/windows/always', { timezone: 'UTC', cron: '0 * * * *', duration: '1h' });
    const waves = [{ name: 'all', clusters: ['store-1', 'iks-classic'], approval: 'required' }];
    await api('PUT', '/schedules/hourly', { window: 'always', intent: { change: PATCH }, waves });
    await visit('/schedules');
    await card('All schedules')
      .getByText(/differs?/)
      .waitFor();
    await link('hourly').click();
    await card('Drift')
      .getByRole('row', { name: /^iks-classic.*Differs Patch: .* nodes?\)/ })
      .waitFor();
    await card('Its campaigns')
      .getByRole('link', { name: /^hourly@/ })
      .click();
    await link('hourly').waitFor();
  });

  it('shows how far each cluster lags, and a value that somebody undid', async () => {
    const before = structuredClone(lab.object.spec);
    const change = { type: 'kubelet-args', set: ['max-pods=200'] };
    const { id } = await api('POST', '/upgrades', { cluster: 'lab', change, pools: ['work'] });
    await drover.settle(id);
    lab.edit((spec) => Object.assign(spec, before));
    await eventually(async () => (await api('GET', '/clusters/lab')).undone.length > 0);
    await visit('/');
    await page
      .getByRole('row', { name: /^lab.*max-pods of pool work is gone again/ })
      .getByRole('link', { name: `Open upgrade ${id.slice(0, 8)}` })
      .waitFor();
    await page
      .getByRole('row', { name: /^lasting.*Oldest node \d.*Supported until 30 Jun 2099.*minors? behind the newest/ })
      .waitFor();
  });

  describe('for a token with limits', () => {
    it('stops just its clusters, names no others, and offers to lift only what it may', async () => {
      await api('PUT', '/freezes/shared', { reason: 'Audit', clusters: ['iks-classic', 'rke2-vsphere'] });
      await visit('/calendar', await tokenOf('no-rke2', 'admin', ['!rke2-*']));
      await button('Emergency stop').click();
      await field('Reason').fill('Incident');
      await page.keyboard.press('Enter');
      await page.getByText('It covers every cluster but rke2-*').waitFor();
      await card('Freezes').getByText('covers more than the clusters that this token is limited to').waitFor();
      expect(await page.getByRole('main').innerText()).not.toContain('rke2-vsphere');
      await button('Lift').click();
      await page.getByRole('dialog').getByRole('button', { name: 'Lift' }).click();
      await page.getByText('Frozen: Incident').waitFor({ state: 'detached' });
    });

    it('says why a submitter cannot approve, and why a campaign cannot be opened', async () => {
      const submitter = await tokenOf('submitter', 'operator');
      const patch = { change: { type: 'patch' } };
      await api('PUT', '/campaigns/own', { intent: patch, waves: [{ name: 'a', clusters: ['roks-vpc'] }] }, submitter);
      await visit('/campaigns/own', submitter);
      await page.getByText('submitter submitted this campaign, so somebody else has to approve').waitFor();
      expect(await page.locator('.heading').getByRole('button').allInnerTexts()).toEqual(['Pause', 'Abort']);

      const waves = ['iks-vpc', 'rke2-vsphere'].map((name) => ({ name, clusters: [name] }));
      await api('PUT', '/campaigns/wide', { intent: patch, waves });
      const id = await eventually(async () => (await api('GET', '/campaigns/wide')).waves[0].clusters[0].upgrade);
      await visit(`/upgrades/${id}`, await tokenOf('iks-only', 'operator', ['iks-*']));
      await page.getByText('It also has clusters that this token has no access to.').waitFor();
      expect(await link('wide').count()).toBe(0);
    });
  });

  it("spells out all of a week's openings, with their offsets where the clock changes", async () => {
    await api('PUT', '/windows/often', { timezone: 'UTC', cron: '*/15 * * * *', duration: '5m' });
    await api('PUT', '/windows/repeated', { timezone: 'UTC', days: ['sun'], start: '00:45', end: '01:15' });
    await page.clock.setFixedTime('2027-10-20T12:00:00Z');
    await visit('/calendar?week=1');
    await page.getByText(/^Sun,? 31 Oct, 02:45 GMT\+2 to .*02:15 GMT\+1$/).waitFor();
    // Four an hour, in a week of 169 hours.
    await page.getByText('676 openings').press('Enter');
    await page.getByText(/^Tue,? 2 Nov, 23:45 to/).waitFor();
  });
});
