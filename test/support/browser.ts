import { chromium } from 'playwright-core';
import { findProgram } from './processes.js';

const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/**
 * Opens one tab of Chromium. `faults` gathers, from every tab, script errors, broken policies and requests to anywhere
 * but `origins`, of which the first is Drover's.
 */
export async function openBrowser(scope, origins, timezoneId = 'Asia/Tokyo') {
  const allowed = [origins].flat();
  const browser = await chromium.launch({ executablePath: findProgram('chromium'), args: FLAGS });
  scope.defer(() => browser.close());
  const context = await browser.newContext({
    baseURL: allowed[0],
    locale: 'en-GB',
    timezoneId,
    reducedMotion: 'reduce',
  });
  context.setDefaultTimeout(60_000);
  const faults = [];
  context.on('weberror', (thrown) => faults.push(thrown.error().message));
  context.on(
    'console',
    (message) => /Content.Security.Policy|Trusted/i.test(message.text()) && faults.push(message.text()),
  );
  context.on(
    'request',
    (request) => allowed.some((one) => request.url().startsWith(one)) || faults.push(request.url()),
  );
  return { page: await context.newPage(), faults };
}
