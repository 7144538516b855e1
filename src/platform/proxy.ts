import { BlockList, isIP } from 'node:net';
import { keepSecret } from './secrets.js';
import { badSetting, type Env, variable } from './settings.js';
import { isLoopback } from './transport.js';

/** The proxy for a URL, or undefined to go direct. It knows one proxy at most. */
export type ProxyChoice = (url: string) => string | undefined;

const unbracketed = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');
const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** One entry of NO_PROXY: `*`, a domain with its subdomains, an address or a CIDR range; a name may carry a port. */
function exemption(entry: string): (host: string, port: string) => boolean {
  if (entry === '*') return () => true;
  const [, network = '', bits] = /^(.+)\/(\d{1,3})$/.exec(entry) ?? [];
  if (isIP(network) && Number(bits) <= (familyOf(network) === 'ipv6' ? 128 : 32)) {
    const range = new BlockList();
    range.addSubnet(network, Number(bits), familyOf(network));
    return (host) => isIP(host) !== 0 && range.check(host, familyOf(host));
  }
  const [, named = entry, onlyPort] = (isIP(entry) ? null : /^(.+):(\d+)$/.exec(entry)) ?? [];
  const domain = unbracketed(named).replace(/^\*?\./, '');
  return (host, port) => (host === domain || host.endsWith(`.${domain}`)) && (onlyPort ?? port) === port;
}

/** From HTTPS_PROXY and NO_PROXY. Loopback never goes to the proxy, whose loopback is another machine's. */
export function proxyFromEnv(env: Env): ProxyChoice {
  const given = variable(env, 'https_proxy') ?? variable(env, 'HTTPS_PROXY');
  if (!given) return () => undefined;
  const proxy = given.includes('://') ? given : `http://${given}`;
  if (!URL.canParse(proxy) || !/^https?:$/.test(new URL(proxy).protocol))
    throw badSetting('HTTPS_PROXY', 'must be a URL such as http://proxy.example.com:3128');
  keepSecret(new URL(proxy).password);
  const exemptions = (
    (variable(env, 'no_proxy') ?? variable(env, 'NO_PROXY'))?.toLowerCase().match(/[^\s,]+/g) ?? []
  ).map(exemption);
  return (url) => {
    if (!URL.canParse(url)) return undefined;
    const { protocol, hostname, port } = new URL(url);
    const exempt = isLoopback(hostname) || exemptions.some((covers) => covers(unbracketed(hostname), port || '443'));
    return protocol === 'https:' && !exempt ? proxy : undefined;
  };
}
