import type { z } from 'zod';
import { type KubernetesClient, KubernetesError } from '../../../kubernetes/client.js';
import { type Condition, conditions } from '../../../kubernetes/objects.js';
import { text, wire } from '../../../platform/wire.js';
import { compareMinors, parseVersion, type Version } from '../version.js';

const clusterVersionSchema = wire({ status: wire({ desired: wire({ version: text }), conditions }) });

/** This is OpenShift's ClusterVersion object, or the reason why it cannot be read. */
export type ClusterVersion = z.infer<typeof clusterVersionSchema> | { problem: string };

export interface Operators {
  /** A message is set while the operators have yet to reach the master's version. */
  updating?: string;
  /** This is the condition Upgradeable if it is False, which makes IBM cancel an update of the master's minor. */
  notUpgradeable?: Condition;
  /** Says why the ClusterVersion could not be read. */
  problem?: string;
}

/** Throws `KubernetesError` for a temporary failure, which must not be mistaken for idle operators. */
export function fetchClusterVersion(client: KubernetesClient): Promise<ClusterVersion> {
  return client
    .get('/apis/config.openshift.io/v1/clusterversions/version', clusterVersionSchema)
    .catch((error: unknown) => {
      if (error instanceof KubernetesError && (error.status === 403 || error.status === 404))
        return { problem: error.message };
      throw error;
    });
}

export function readOperators(clusterVersion: ClusterVersion | undefined, master: Version | undefined): Operators {
  if (!clusterVersion || 'problem' in clusterVersion) return clusterVersion ?? {};
  const { desired, conditions: shown = [] } = clusterVersion.status ?? {};
  const release = parseVersion(desired?.version);
  const has = (type: string, status: string): Condition | undefined =>
    shown.find((condition) => condition.type === type && condition.status === status);
  // Just after a master update the ClusterVersion can still be at rest on the old minor.
  if (has('Progressing', 'True') || (release && master && compareMinors(release, master) < 0))
    return { updating: `OpenShift is updating its cluster operators to ${master?.text}` };
  return { notUpgradeable: has('Upgradeable', 'False') };
}
