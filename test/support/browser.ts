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

/** Opens one tab of Chromium. `faults` gathers script errors, broken policies and requests to anywhere but `origin`. */
export async function openBrowser(scope, origin, timezoneId = 'Asia/Tokyo') {
  const browser = await chromium.launch({ executablePath: findProgram('chromium'), args: FLAGS });
  scope.defer(() => browser.close());
  const page = await browser.newPage({
    baseURL: origin,
    locale: 'en-GB',
    timezoneId,
    reducedMotion: 'reduce',
  });
  page.setDefaultTimeout(60_000);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (message) => /Content.Security.Policy|Trusted/i.test(message.text()) && faults.push(message.text()),
  );
  page.on('request', (request) => request.url().startsWith(origin) || faults.push(request.url()));
  return { page, faults };
}
