/* global document */
import { afterAll, afterEach, beforeAll, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { startDrover, startSimulator, TOKEN } from '../support/drover.js';
import { describeWith, eventually, Scope } from '../support/processes.js';
import { openBrowser } from '../support/browser.js';

const MARKUP = '<img src=x> & <b>bold</b>';

describeWith('chromium')('the console', () => {
  const scope = new Scope();
  let simulator, drover, page, faults;

  beforeAll(async () => {
    simulator = await startSimulator(scope);
    drover = await startDrover(scope, simulator.variables);
    ({ page, faults } = await openBrowser(scope, drover.url));
  });
  afterEach(async () => {
    await page.unrouteAll();
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => scope.close());

  const button = (name) => page.getByRole('button', { name, exact: true });
  const field = (label) => page.getByLabel(label, { exact: true });
  const card = (name) => page.getByRole('region', { name, exact: true });
  const seeStatus = (status) => page.locator('.heading').getByText(status, { exact: true }).waitFor();
  const read = async (path) => (await drover.api('GET', `/v1${path}`)).body;
  const submit = async (intent) => (await drover.api('POST', '/v1/upgrades', intent)).body;
  const tokenOf = async (name, role) => (await drover.api('POST', '/v1/tokens', { name, role })).body.token;

  async function visit(path, token = TOKEN) {
    await page.goto('about:blank');
    await page.goto(`${path}#token=${token}`);
  }

  /** Gives a command by keyboard alone, and returns the text of its confirmation dialog. */
  async function command(name, reason = '') {
    await button(name).press('Enter');
    const dialog = page.getByRole('dialog');
    const said = await dialog.innerText();
    await page.keyboard.type(reason);
    await page.keyboard.press('Enter');
    await dialog.waitFor({ state: 'detached' });
    return said;
  }

  it('is served at each of its URLs under a strict policy, and shadows nothing of the API', async () => {
    const browse = (path) => drover.api('GET', path, undefined, { accept: 'text/html,*/*' });
    for (const path of ['/', '/upgrades/new', '/upgrades/1234', '/calendar', '/campaigns/v1.2@2027']) {
      const { status, headers, body } = await browse(path);
      expect({ status, body }).toEqual({ status: 200, body: expect.stringContaining('id="root"') });
      expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'(?!.*unsafe)/);
    }
    for (const path of ['/v1/nothing', '/assets/nothing.js'])
      expect((await browse(path)).body).toMatchObject({ status: 404 });
    for (const path of ['/docs', '/openapi.json', '/metrics', '/healthz', '/readyz']) {
      const { status, headers } = await browse(path);
      expect({ status, policy: headers.get('content-security-policy') ?? '' }).toEqual({
        status: 200,
        policy: expect.not.stringContaining('trusted-types'),
      });
    }
    expect(await browse('/nothing')).toMatchObject({ status: 404, body: expect.stringContaining('id="root"') });
  });

  it('signs in, plans, submits, shows nodes changing without a reload, pauses and resumes', async () => {
    await page.goto('/');
    await field('Token').fill('wrong');
    await button('Sign in').click();
    await page.getByRole('alert').waitFor();
    await field('Token').fill(TOKEN);
    await button('Sign in').click();
    await page.evaluate(() => (globalThis.neverReloaded = true));

    await page.getByRole('link', { name: 'Plan an upgrade of iks-vpc' }).click();
    await page.getByRole('radio', { name: 'Newest patch' }).check();
    expect(await page.getByRole('radio').count()).toBe(5);
    await page.getByRole('checkbox', { name: 'edge' }).uncheck();
    await button('Show the plan').click();
    await card('Plan').getByText('3 steps').waitFor();
    await field('Reason').fill(MARKUP);
    await button('Submit the upgrade').waitFor({ state: 'detached' });
    await button('Show the plan').click();
    const { kind, ...intent } = parse(await page.locator('pre').innerText());
    expect({ kind, intent }).toEqual({
      kind: 'Upgrade',
      intent: { cluster: 'iks-vpc', change: { type: 'patch' }, pools: ['default'], reason: MARKUP },
    });
    expect((await read('/upgrades?cluster=iks-vpc')).items).toEqual([]);

    // The freeze keeps the upgrade from ending before a slow browser has paused it.
    await drover.api('PUT', '/v1/freezes/wait', { reason: 'Not yet', clusters: ['iks-vpc'] });
    await button('Submit the upgrade').click();
    await page.waitForURL(/\/upgrades\/[0-9a-f]{16}$/);
    await page.getByText('Not yet').first().waitFor();
    await page.locator('[data-status=pending]').first().waitFor();
    const id = page.url().split('/').at(-1);
    expect((await read(`/upgrades/${id}`)).intent).toEqual(intent);
    expect(await page.locator('[data-status=pending]').count()).toBe(3);
    expect(await page.getByRole('definition').last().innerText()).toBe(MARKUP);

    expect(await command('Pause', 'Lunch')).toContain('No step is in flight');
    await seeStatus('Paused');
    await card('Events').getByText('Lunch').waitFor();
    await drover.api('DELETE', '/v1/freezes/wait');
    await command('Resume');
    await seeStatus('Succeeded');
    expect(await page.locator('[data-status=done]').count()).toBe(3);
    await eventually(
      async () =>
        (await card('Timeline')
          .getByRole('img', { name: /^Provider/ })
          .count()) === 3,
    );
    expect(
      await card('Timeline')
        .getByRole('img', { name: /^Drain/ })
        .count(),
    ).toBe(3);
    expect(await page.evaluate(() => globalThis.neverReloaded)).toBe(true);
  });

  it('puts a halted upgrade first, offers a viewer no commands, and lets an operator retry', async () => {
    simulator.sim.ibm.cluster('iks-classic').workerFates.push('reloading_failed');
    const { id, problem } = await drover.settle(
      (await submit({ cluster: 'iks-classic', change: { type: 'patch' } })).id,
    );

    await visit('/', await tokenOf('onlooker', 'viewer'));
    await card('Needs a person').getByRole('link', { name: 'iks-classic', exact: true }).click();
    await page.getByRole('alert').getByText(problem.hint).waitFor();
    expect(await page.locator('.heading').getByRole('button').count()).toBe(0);
    await page.getByRole('link', { name: 'Calendar' }).click();
    await card('Windows').waitFor();
    expect(await button('Emergency stop').count()).toBe(0);
    await visit('/upgrades/new?cluster=roks-vpc', await tokenOf('planner', 'viewer'));
    await button('Show the plan').click();
    await page.getByRole('list', { name: 'Steps' }).waitFor();
    expect(await button('Submit the upgrade').count()).toBe(0);

    await visit(`/upgrades/${id}`, await tokenOf('on-call', 'operator'));
    await seeStatus('Halted');
    expect(page.url()).toBe(`${drover.url}/upgrades/${id}`);
    expect(await page.locator('.heading').getByRole('button').allInnerTexts()).toEqual(['Retry', 'Skip', 'Abort']);
    await button('Abort').focus();
    await page.keyboard.down('Enter');
    await page.getByRole('dialog').waitFor();
    await page.keyboard.down('Enter');
    await page.keyboard.up('Enter');
    await page.keyboard.press('Escape');
    expect(await command('Retry')).toContain('Checks again');
    await seeStatus('Succeeded');
  });

  it('skips the node that a halt blames, and names it first', async () => {
    simulator.sim.ibm.cluster('iks-vpc').workerFates.push('provision_failed');
    const { id, nodes } = await drover.settle(
      (await submit({ cluster: 'iks-vpc', change: { type: 'patch' }, pools: ['edge'] })).id,
    );
    await visit(`/upgrades/${id}`);
    expect(await command('Skip')).toContain(nodes.find(({ status }) => status === 'failed').name);
    await page.locator('[data-status=skipped]').waitFor();
  });

  it.each([
    ['Version', {}, { type: 'kubernetes-version', version: expect.stringContaining('1.34') }],
    ['Node image', { Image: '/dc1/vm/ubuntu-24.04' }, { type: 'image', image: '/dc1/vm/ubuntu-24.04' }],
    ['Kubelet flags', { 'Flags to set': 'max-pods=200\n' }, { type: 'kubelet-args', set: ['max-pods=200'] }],
    [
      'Labels and taints',
      { 'Labels to set': 'tier=batch', 'Taints to remove': 'gpu:NoSchedule' },
      { type: 'node-metadata', labels: { set: { tier: 'batch' } }, taints: { remove: ['gpu:NoSchedule'] } },
    ],
  ])('plans the change "%s" of an RKE2 cluster', async (name, typed, change) => {
    await visit('/upgrades/new?cluster=rke2-vsphere');
    await page.getByRole('radio', { name: new RegExp(`^${name}`) }).check();
    for (const [label, text] of Object.entries(typed)) await field(label).fill(text);
    await button('Show the plan').click();
    await card('Plan').getByText('6 steps').waitFor();
    expect(parse(await page.locator('pre').innerText()).change).toEqual(change);
  });

  it('names a label that is typed twice, and withdraws the plan', async () => {
    await visit('/upgrades/new?cluster=rke2-vsphere');
    await page.getByRole('radio', { name: /^Labels and taints/ }).check();
    await field('Labels to set').fill('tier=batch');
    await button('Show the plan').click();
    await button('Submit the upgrade').waitFor();
    await field('Labels to set').fill('tier=web\ntier=batch');
    await page.getByRole('alert').getByText('The label "tier" is given twice').waitFor();
    expect(await button('Submit the upgrade').count()).toBe(0);
  });

  it('takes a typed version where the provider lists none', async () => {
    await visit('/upgrades/new?cluster=eks-imported');
    await field('To version').fill('1.34');
    await button('Show the plan').click();
    await page.getByRole('list', { name: 'Steps' }).getByText('1.33 → 1.34').first().waitFor();
  });

  it('names bad input, and submits a blocked plan only once its risk is accepted', async () => {
    await visit('/upgrades/new?cluster=rke2-vsphere');
    await page.getByRole('radio', { name: 'Kubelet flags' }).check();
    await button('Show the plan').click();
    await page.getByRole('alert').getByText('Names no flag').waitFor();
    await field('Flags to set').fill('made-up-flag=1');
    await button('Show the plan').click();
    expect(await button('Submit the upgrade').isDisabled()).toBe(true);
    await page.getByRole('checkbox', { name: 'Accept the risk' }).click();
    await page.getByText('The intent accepts UNKNOWN_KUBELET_FLAG').waitFor();
    expect(await button('Submit the upgrade').isEnabled()).toBe(true);

    const [entry] = await Promise.all([
      page.waitForEvent('popup'),
      page.getByRole('link', { name: 'UNKNOWN_KUBELET_FLAG' }).click(),
    ]);
    expect(await entry.getByRole('main').innerText()).toMatch(/^UNKNOWN_KUBELET_FLAG\n.*What to do/s);
    await entry.close();
  });

  it("shows windows in the viewer's zone, and makes and lifts an emergency stop", async () => {
    await drover.api('PUT', '/v1/windows/night', { timezone: 'UTC', start: '01:00', end: '03:00' });
    await visit('/calendar');
    await page
      .getByRole('img', { name: /^night: .*10:00 to .*12:00$/ })
      .first()
      .waitFor();
    await command('Emergency stop', MARKUP);
    await page.getByText(`Frozen: ${MARKUP}`).waitFor();
    expect((await read('/freezes')).items).toMatchObject([{ status: 'active', clusters: ['*'], to: null }]);
    await button('Lift').click();
    await page.getByRole('dialog').getByRole('button', { name: 'Lift' }).click();
    await page.getByText('No freeze is active').waitFor();
  });

  it('approves the wave of a campaign', async () => {
    const waves = [{ name: 'prod', clusters: ['roks-vpc'], approval: 'required' }];
    await drover.api('PUT', '/v1/campaigns/patching', { intent: { change: { type: 'patch' } }, waves });
    await visit('/', await tokenOf('approver', 'operator'));
    await card('Needs a person').getByRole('link', { name: 'Campaign patching', exact: true }).click();
    await command('Approve');
    await card('prod').getByText('approved by approver').waitFor();
    await card('prod').getByRole('link', { name: 'roks-vpc' }).waitFor();
  });

  it('keeps the last answer while it reconnects, and signs out when the token is revoked', async () => {
    await submit({ cluster: 'iks-vpc', change: { type: 'patch' }, pools: ['default'] });
    await visit('/upgrades', await tokenOf('leaver', 'viewer'));
    await card('All upgrades').getByRole('link').first().waitFor();
    await page.route('**/v1/**', (route) => route.abort());
    await page.getByText('Reconnecting').waitFor();
    expect(await card('All upgrades').getByRole('link').count()).toBeGreaterThan(0);
    await page.unrouteAll();
    await page.getByText('Reconnecting').waitFor({ state: 'detached' });
    await drover.api('DELETE', '/v1/tokens/leaver');
    await field('Token').waitFor();
    expect(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toContain('drv_');
  });

  it('draws a page of 1,000 clusters at a time, and searches them all', async () => {
    const [model] = (await read('/clusters')).items;
    const items = Array.from({ length: 1000 }, (_, index) => ({ ...model, id: `${index}`, name: `shop-${index}` }));
    await page.route('**/v1/clusters?*', (route) => {
      const second = route.request().url().includes('cursor');
      return route.fulfill({
        json: { items: second ? items.slice(500) : items.slice(0, 500), next: second ? null : '500', problems: [] },
      });
    });
    await visit('/');
    await page.getByText('50 of 1,000 clusters').waitFor();
    await field('Search clusters').fill('shop-987');
    expect(await card('Clusters').locator('tbody tr').allInnerTexts()).toEqual([expect.stringContaining('shop-987')]);
  });

  it('fits every screen on a phone', async () => {
    const { id } = await submit({ cluster: 'iks-vpc', change: { type: 'patch' }, reason: 'x'.repeat(300) });
    await page.setViewportSize({ width: 360, height: 740 });
    for (const path of [
      '/',
      '/upgrades',
      `/upgrades/${id}`,
      '/upgrades/new?cluster=iks-vpc',
      '/calendar',
      '/campaigns',
      '/schedules',
    ]) {
      await visit(path);
      await page.waitForFunction(() => document.querySelector('section') && !document.querySelector('.loading'));
      expect({ path, scrollWidth: await page.evaluate(() => document.documentElement.scrollWidth) }).toEqual({
        path,
        scrollWidth: 360,
      });
    }
  });
});
