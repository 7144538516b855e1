import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { openBrowser } from '../support/browser.js';
import { BIN, runCli, startDrover, startSimulator, TOKEN } from '../support/drover.js';
import { startIssuer } from '../support/issuer.js';
import { startReceiver, writeJson } from '../support/ops.js';
import { describeWith, eventually, Scope } from '../support/processes.js';

const FORM = '/upgrades/new?cluster=iks-vpc';

describeWith('chromium')('signing in', () => {
  const scope = new Scope();
  let issuer, drover, page, faults;

  beforeAll(async () => {
    const simulator = await startSimulator(scope);
    issuer = await startIssuer(scope);
    const roles = ['ops', 'oncall'].map((group) => ({ group, role: 'operator' }));
    const config = writeJson(scope, { oidc: { issuer: issuer.url, audience: 'drover', clientId: 'drover', roles } });
    drover = await startDrover(scope, simulator.variables, ['--config', config]);
    issuer.register(`${drover.url}/login/callback`);
    ({ page, faults } = await openBrowser(scope, [drover.url, issuer.url]));
  });
  afterEach(() => {
    Object.assign(issuer, { down: false, grants: [], refusals: [], revoked: 0 });
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => scope.close());

  const button = (name, tab = page) => tab.getByRole('button', { name, exact: true });
  const field = (label, tab = page) => tab.getByLabel(label, { exact: true });
  const seeName = (name, tab = page) => tab.locator('.who').getByText(name, { exact: true }).waitFor();
  const seeAlert = (text) => page.getByRole('alert').getByText(text).waitFor();
  const stored = (tab = page) => tab.evaluate(() => JSON.stringify({ ...localStorage, ...sessionStorage }));

  async function answerIssuer(account) {
    await field('Account').fill(account);
    await button('Continue').click();
  }

  async function signOn(account) {
    await page.context().clearCookies();
    await button('Use your company’s login').click();
    await answerIssuer(account);
  }

  describe('to the console', () => {
    /** Makes the tab's token due for renewal, and changes what else is given. */
    const age = (tab, changes) =>
      tab.evaluate((given) => {
        const login = JSON.parse(sessionStorage.getItem('drover.login'));
        Object.assign(login.credential, { renewAt: 0, ...given });
        sessionStorage.setItem('drover.login', JSON.stringify(login));
      }, changes);

    afterEach(async () => {
      for (const tab of page.context().pages()) if (tab !== page) await tab.close();
      await page.goto('/healthz');
      await page.evaluate(() => [sessionStorage, localStorage].forEach((storage) => storage.clear()));
    });

    it('returns to the address asked for, renews once for two tabs, and revokes on signing out', async () => {
      const headers = (await page.goto(FORM)).headers();
      expect(headers['content-security-policy']).toContain(`; connect-src 'self' ${issuer.url};`);
      await signOn('ops');
      await field('Reason').fill('Half written');
      expect(page.url()).toBe(drover.url + FORM);

      // A tab that the page opens starts with a copy of its session storage, as a duplicated one does.
      await age(page, { expiresAt: 0 });
      const [twin] = await Promise.all([page.waitForEvent('popup'), page.evaluate(() => void globalThis.open('/'))]);
      await button('Show the plan').click();
      await page.getByRole('region', { name: 'Plan', exact: true }).waitFor();
      await seeName('ops', twin);
      expect(await field('Reason').inputValue()).toBe('Half written');
      expect(issuer).toMatchObject({ grants: ['authorization_code', 'refresh_token'], refusals: [] });

      await button('Sign out').click();
      await field('Token', twin).waitFor();
      await eventually(() => issuer.revoked === 1);
      expect({ first: await stored(), second: await stored(twin) }).toEqual({ first: '{}', second: '{}' });
    });

    it('outlasts an outage of the issuer, and keeps a draft for its author when the sign-in ends', async () => {
      await page.goto(FORM);
      await signOn('ops');
      await field('Reason').fill('Half written');
      issuer.down = true;
      await age(page, {});
      await page.reload();
      await seeName('ops');
      await age(page, { expiresAt: 0, refreshToken: 'one that the issuer has dropped' });
      await page.reload();
      await page.getByText('Could not use the issuer').waitFor();
      issuer.down = false;
      await seeAlert('Your sign-in has ended');
      await signOn('ops');
      expect(await field('Reason').inputValue()).toBe('Half written');

      await age(page, { expiresAt: 0, refreshToken: undefined });
      await page.reload();
      await signOn('oncall');
      expect(await field('Reason').inputValue()).toBe('');
    });

    it('says why a sign-in failed, and takes no answer that it did not ask for', async () => {
      await page.goto('/calendar');
      await signOn('guest');
      await seeAlert('No group in the "groups" claim of guest has a role');
      await button('Use your company’s login').click();
      await button('Cancel').click();
      await seeAlert('refused the sign-in: Cancelled');
      expect(page.url()).toBe(`${drover.url}/calendar`);
      await page.goto('/login/callback?code=stray&state=stray');
      await seeAlert('not started in this tab');
      expect(issuer).toMatchObject({ grants: ['authorization_code'], refusals: [] });
    });

    it('signs out every tab, also one that is on another site at the time', async () => {
      await page.goto('/');
      await field('Token').fill(TOKEN);
      await field('Stay signed in on this device').check();
      await button('Sign in').click();
      await seeName('admin');
      const [second, away] = [await page.context().newPage(), await page.context().newPage()];
      await second.goto('/calendar');
      await away.goto(`/#token=${TOKEN}`);
      for (const tab of [second, away]) await seeName('admin', tab);
      await away.goto('about:blank');
      await button('Sign out').click();
      await field('Token', second).waitFor();
      await away.goto('/');
      await field('Token', away).waitFor();
      expect(await stored(away)).toBe('{}');
    });

    it('explains a bad token in its own words and in local time, and keeps a good sign-in', async () => {
      const request = { name: 'brief', role: 'viewer', expiresIn: '1ms' };
      const { token: expired, expiresAt } = (await drover.api('POST', '/v1/tokens', request)).body;
      const inTokyo = new Date(expiresAt).toLocaleTimeString('en-GB', { timeZone: 'Asia/Tokyo', timeStyle: 'short' });
      await page.goto('/');
      for (const [token, sentence] of [
        ['mistyped', /^The token is unknown or was revoked\. Check that it is whole, or ask an admin for a new one\.$/],
        ['two words', 'That is not a token'],
        [expired, new RegExp(`^Token brief expired at \\w+.*${inTokyo}\\. Ask`)],
      ]) {
        await field('Token').fill(token);
        await button('Sign in').click();
        await seeAlert(sentence);
      }

      // This is how an earlier release stayed signed in.
      await page.evaluate((token) => localStorage.setItem('drover.token', token), TOKEN);
      await page.goto(`/calendar#token=${expired}`);
      await seeAlert(new RegExp(`^The link did not sign you in.*${inTokyo}`));
      await seeName('admin');
      expect(page.url()).toBe(`${drover.url}/calendar`);
      await button('Dismiss').click();
      await page.getByRole('alert').waitFor({ state: 'detached' });
    });
  });

  describe('with the CLI', () => {
    it('keeps a private sign-in for one server, renews it once for several commands, and forgets it', async () => {
      const env = { HOME: scope.directory(), DROVER_URL: drover.url };
      const cli = (args, more) => runCli(scope, args, { ...env, ...more });
      const login = scope.spawn(process.execPath, [BIN, 'login'], { env });
      await page.context().clearCookies();
      await page.goto(await eventually(() => /http\S+/.exec(login.stderr)?.[0]));
      await button('Confirm').click();
      await answerIssuer('ops');
      await login.exited;
      expect(login.stdout).toBe(`Signed in to ${drover.url} as ops, with the role operator.\n`);

      const folder = join(env.HOME, '.config/drover/logins');
      const file = join(folder, readdirSync(folder)[0]);
      const modeOf = (path) => (statSync(path).mode & 0o777).toString(8);
      expect({ folder: modeOf(folder), file: modeOf(file) }).toEqual({ folder: '700', file: '600' });
      const read = () => JSON.parse(readFileSync(file, 'utf8'));
      const age = (changes) => writeFileSync(file, JSON.stringify({ ...read(), renewAt: 0, ...changes }));

      const other = await startReceiver(scope, () => 404);
      await cli(['list'], { DROVER_URL: other.url });
      expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
      expect((await cli(['tokens', 'list'], { DROVER_TOKEN: TOKEN })).status).toBe(0);

      age({ token: 'expired', expiresAt: 0 });
      expect(await Promise.all([cli(['list']), cli(['list'])])).toMatchObject([{ status: 0 }, { status: 0 }]);
      expect(issuer).toMatchObject({ grants: [expect.stringContaining('device_code'), 'refresh_token'], refusals: [] });

      issuer.down = true;
      age({});
      expect((await cli(['list'])).status).toBe(0);
      issuer.down = false;

      const kept = read();
      expect((await cli(['logout'])).stdout).toBe(`Signed out of ${drover.url}.\n`);
      expect(readdirSync(folder)).toEqual([]);
      expect(await cli(['list'])).toMatchObject({ status: 1, stderr: expect.stringContaining('"drover login"') });
      writeFileSync(file, JSON.stringify({ ...kept, renewAt: 0 }));
      expect(await cli(['list'])).toMatchObject({ status: 1, stderr: expect.stringContaining('has ended') });
    });

    it('says so when the server has no single sign-on, and sends it no token', async () => {
      const server = await startReceiver(scope, () => ({ status: 200, body: '{"sso":null}' }));
      const refused = await runCli(scope, ['login'], { DROVER_URL: server.url, DROVER_TOKEN: TOKEN });
      expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('oidc.clientId') });
      expect(server.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
    });
  });
});
