import { blocker, type Finding, warning } from '../../../contract/problem.js';
import { type HostedSnapshot, sameValue } from './snapshot.js';

// To move an AKS control plane, Rancher's operator sends Azure a whole cluster. It builds that from the cloud if the
// cluster was imported, and from the config if Rancher created it.

/** What the operator puts in for a setting that is null. */
const DEFAULTS = { authorizedIpRanges: [], tags: {}, networkPlugin: 'kubenet', outboundType: 'loadBalancer' };
const KNOWN_NETWORKS = { networkPlugin: ['azure', 'kubenet'], networkPolicy: ['azure', 'calico'] };

/** Gives a blocker if an update of the control plane would reset settings in Azure. */
export function resetSettings({ cloud, config, upstream }: HostedSnapshot): Finding | undefined {
  if (cloud !== 'aks' || config.imported) return undefined;
  const keys = Object.entries(DEFAULTS)
    .filter(([key, fallback]) => config[key] == null && !sameValue(upstream?.[key] ?? fallback, fallback))
    .map(([key]) => key);
  if (keys.length === 0) return undefined;
  return blocker(
    'UNSAFE_CONFIG',
    `Rancher's config lacks the cluster's ${keys.join(' and ')}, which a control plane upgrade would clear or reset.`,
    `First copy what AKS has into ${keys.map((key) => `aksConfig.${key}`).join(' and ')}.`,
  );
}

/** This is only a warning, since a later operator may know the value, and a refused change is taken back. */
export function unsupportedNetwork({ cloud, config, upstream }: HostedSnapshot): Finding | undefined {
  if (cloud !== 'aks') return undefined;
  for (const [key, known] of Object.entries(KNOWN_NETWORKS)) {
    const value = (config.imported ? upstream : config)?.[key];
    if (typeof value !== 'string' || value === '' || known.includes(value.toLowerCase())) continue;
    return warning(
      'NETWORK_UNSUPPORTED',
      `Rancher's AKS operator does not know the ${key} "${value}", so expect it to refuse the control plane's update.`,
      'Upgrade the control plane alone in Azure. The same intent then rolls the pools.',
    );
  }
  return undefined;
}
