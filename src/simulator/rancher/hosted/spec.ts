export type Provider = 'eks' | 'aks' | 'gke';

export type EksKind = 'stock-ami' | 'custom-ami' | 'user-template' | 'no-template';

export interface GroupSpec {
  name: string;
  /** The default is 2. */
  size?: number;
  /** Only EKS groups have a kind, and the default is `stock-ami`. */
  kind?: EksKind;
  /** The default is the control plane's version. */
  version?: string;
  /** This is the AMI of a `custom-ami` group, or of the first version of a user's template. */
  image?: string;
  /** Lists the AMI of each version of a user's template, from version 1. */
  templateImages?: string[];
  /** The default is 1. */
  templateVersion?: number;
  autoscaled?: boolean;
  /** The user data of a custom AMI can change the labels that name the image and the template. */
  imageLabels?: 'missing' | 'hard-coded';
  /** These fields are added to the group's entry in the config. */
  fields?: Record<string, unknown>;
}

export interface HostedSpec {
  name: string;
  provider: Provider;
  id?: string;
  /** An imported cluster's config holds null for the version and for the list of groups. */
  imported?: boolean;
  version?: string;
  /** AKS only: it was made with a minor such as 1.33, which AKS then shows for the control plane and each pool. */
  minorOnly?: boolean;
  /** These settings are added to the cluster in the cloud. */
  settings?: Record<string, unknown>;
  groups: GroupSpec[];
  /** Maps further AMIs to the minor of their kubelet, or to null if they install that of the control plane. */
  images?: Record<string, string | null>;
  /** The cloud offers these versions beside the built-in ones. */
  versions?: string[];
  /**
   * The cloud takes these although Rancher does not list them, as with AKS long-term support or a GKE release channel.
   */
  unlistedVersions?: string[];
}

export const FIRST_AMI = 'ami-0aaaaaaaaaaaaaaaa';
export const SECOND_AMI = 'ami-0bbbbbbbbbbbbbbbb';

const PATCHES = ['1.33.2', '1.33.3', '1.34.1', '1.34.2', '1.35.1', '1.35.2', '1.36.1'];

/** The oldest version comes first. */
export const VERSIONS: Record<Provider, string[]> = {
  eks: ['1.33', '1.34', '1.35', '1.36'],
  aks: PATCHES,
  gke: PATCHES.map((patch) => `${patch}-gke.1100`),
};

export const builtInClusters = (): HostedSpec[] => [
  {
    name: 'eks-imported',
    provider: 'eks',
    imported: true,
    groups: [
      { name: 'general', kind: 'user-template', size: 3, autoscaled: true },
      { name: 'batch', kind: 'user-template' },
      { name: 'custom', kind: 'user-template' },
    ],
  },
  {
    name: 'eks-managed',
    provider: 'eks',
    groups: [
      { name: 'general', size: 3, autoscaled: true },
      { name: 'custom', kind: 'custom-ami' },
    ],
  },
  {
    name: 'aks-managed',
    provider: 'aks',
    groups: [{ name: 'system' }, { name: 'general', size: 3, autoscaled: true }],
  },
  { name: 'gke-managed', provider: 'gke', groups: [{ name: 'general', size: 3, autoscaled: true }, { name: 'batch' }] },
];
