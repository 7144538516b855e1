import { sha256 } from '../../platform/json.js';
import { failure } from '../kubernetes/api.js';
import type { ClusterObject } from './objects.js';
import type { Admission } from './store.js';

interface SelectorFile {
  machineLabelSelector?: object;
  fileSources?: { secret?: { name: string; items: object[] } }[];
}

/** Rancher's webhook renders a Cluster's pod security template at every update, whatever that update is about. */
export const renderPodSecurity =
  (templates: Map<string, string>): Admission<ClusterObject> =>
  ({ metadata, spec }) => {
    const name = spec.defaultPodSecurityAdmissionConfigurationTemplateName;
    if (!name) return undefined;
    const policy = templates.get(name);
    if (policy === undefined)
      return failure(400, 'BadRequest', `podsecurityadmissionconfigurationtemplates "${name}" not found`);
    const secret = `${metadata.name}-admission-configuration-psact`;
    const runtime = spec.kubernetesVersion.includes('k3s') ? 'k3s' : 'rke2';
    const item = {
      key: 'admission-config-psact',
      path: `/etc/rancher/${runtime}/config/rancher-psact.yaml`,
      hash: sha256(policy),
    };
    const files = (spec.rkeConfig.machineSelectorFiles ?? []) as SelectorFile[];
    spec.rkeConfig.machineSelectorFiles = [
      ...files.filter(({ fileSources }) => fileSources?.[0]?.secret?.name !== secret),
      {
        machineLabelSelector: { matchLabels: { 'rke.cattle.io/control-plane-role': 'true' } },
        fileSources: [{ secret: { name: secret, items: [item] } }],
      },
    ];
    return undefined;
  };
