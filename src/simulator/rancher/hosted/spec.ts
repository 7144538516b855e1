export type Provider = 'eks' | 'aks' | 'gke';

export type EksKind = 'stock-ami' | 'custom-ami' | 'user-template' | 'no-template';

export interface GroupSpec {
  name: string;
  /** Default 2. */
  size?: number;
  /** EKS only. Default `stock-ami`. */
  kind?: EksKind;
  /** Default: the control plane's. */
  version?: string;
  /** The AMI of a `custom-ami` group, or of the first version of a user's template. */
  image?: string;
  /** The AMI of each version of a user's template, from version 1. */
  templateImages?: string[];
  /** Default 1. */
  templateVersion?: number;
  autoscaled?: boolean;
  /** What the user data of a custom AMI does to the labels that name the image and the template. */
  imageLabels?: 'missing' | 'hard-coded';
  /** Further fields of its entry. */
  fields?: Record<string, unknown>;
}

export interface HostedSpec {
  name: string;
  provider: Provider;
  id?: string;
  /** Its config then holds null for the version and for the list. */
  imported?: boolean;
  version?: string;
  /** AKS only: it was made with a minor such as 1.33, which AKS then shows for the control plane and each pool. */
  minorOnly?: boolean;
  /** Further settings of the cluster in the cloud. */
  settings?: Record<string, unknown>;
  groups: GroupSpec[];
  /** Further AMIs, each with the minor of its kubelet. Null: it installs that of the control plane. */
  images?: Record<string, string | null>;
  /** Further versions that the cloud offers. */
  versions?: string[];
  /** Versions that the cloud takes and Rancher does not list: long-term support on AKS, or a release channel's on GKE. */
  unlistedVersions?: string[];
}

export const FIRST_AMI = 'ami-0aaaaaaaaaaaaaaaa';
export const SECOND_AMI = 'ami-0bbbbbbbbbbbbbbbb';

const PATCHES = ['1.33.2', '1.33.3', '1.34.1', '1.34.2', '1.35.1', '1.35.2', '1.36.1'];

/** Oldest first. */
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
