/* global document */
import { writeFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { openBrowser } from '../support/browser.js';
import { startDrover, startSimulator, TOKEN } from '../support/drover.js';
import { describeWith, eventually, Scope } from '../support/processes.js';

describeWith('chromium')('the console', () => {
  const scope = new Scope();
  let drover, page, faults;

  beforeAll(async () => {
    const simulator = await startSimulator(scope, { speed: 3000 });
    const config = `${scope.directory()}/config.yaml`;
    writeFileSync(config, 'policies: [{ clusters: [roks-vpc], require: [approval] }]');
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
    });
  });

  describe('on an upgrade', () => {
    const leftovers = async () => ({
      reverts: await button('Revert').count(),
      terraform: await card('To change in your Terraform').count(),
    });
    const confirm = (name) => page.getByRole('dialog').getByRole('button', { name }).click();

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

    it('says what a revert does, links the two both ways, and offers no second one', async () => {
      const change = { type: 'kubelet-args', set: ['max-pods=200'] };
      const { id } = await api('POST', '/upgrades', { cluster: 'rke2-vsphere', change, pools: ['workers'] });
      await drover.settle(id);
      await visit(`/upgrades/${id}`);
      await card('To change in your Terraform').waitFor();

      await button('Revert').click();
      expect(await page.getByRole('dialog').innerText()).toContain(
        'the kubelet settings for max-pods that they had before',
      );
      await confirm('Revert');
      await link(id.slice(0, 8)).waitFor();
      const revert = await drover.settle(page.url().split('/').at(-1));
      await link(id.slice(0, 8)).click();
      await link(revert.id.slice(0, 8)).waitFor();
      expect(await leftovers()).toEqual({ reverts: 0, terraform: 0 });
    });

    it('leads from an unknown id to the list', async () => {
      await visit('/upgrades/0123456789abcdef');
      await page.getByRole('heading', { name: 'No such upgrade' }).waitFor();
      expect(await page.getByRole('main').innerText()).not.toContain('drover');
      await link('See all upgrades').click();
      await card('All upgrades').waitFor();
    });
  });

  describe('for a token with limits', () => {
    it('stops just its clusters, names no others, and offers to lift only what it may', async () => {
      await api('PUT', '/freezes/shared', { reason: 'Audit', clusters: ['iks-classic', 'rke2-vsphere'] });
      await visit('/calendar', await tokenOf('no-rke2', 'admin', ['!rke2-*']));
      await button('Emergency stop').click();
      await field('Reason').fill('Incident');
      await page.keyboard.press('Enter');
      await page.getByText('It covers every cluster but rke2-*').waitFor();
      await card('Freezes').getByText('reaches beyond the clusters of this token').waitFor();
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
      await page.getByText('It also has clusters that this token does not reach.').waitFor();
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
