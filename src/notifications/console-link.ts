import { isIPv6 } from 'node:net';
import { hostname } from 'node:os';
import type { Settings } from '../platform/settings.js';
import type { Notice } from './notice.js';

/** A worker serves no console, so only the setting can tell it where that is. */
function consoleUrl({ consoleUrl: given, role, host, port, tls }: Settings): string | undefined {
  if (given || role === 'worker' || !port) return given;
  const name = ['0.0.0.0', '::'].includes(host) ? hostname() : isIPv6(host) ? `[${host}]` : host;
  return `${tls ? 'https' : 'http'}://${name}:${port}`;
}

/** Adds the address of the page that shows the notice's upgrade or campaign. */
export function withLink(notice: Notice, settings: Settings): Notice {
  const base = consoleUrl(settings);
  const screen = notice.type.startsWith('campaign.') ? 'campaigns' : 'upgrades';
  const url = base && `${base}/${screen}/${encodeURIComponent(notice.data.id)}`;
  return { ...notice, data: { ...notice.data, url } };
}
