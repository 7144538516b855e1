// These are the answers of IBM's API. Empty values come as "" or null, and unknown fields are ignored.

type Text = string | null | undefined;

interface MasterFields {
  masterState?: Text;
  masterStatus?: Text;
  masterHealth?: Text;
  masterStatusModifiedDate?: Text;
}

interface EndpointFields {
  publicServiceEndpointEnabled?: boolean;
  privateServiceEndpointURL?: Text;
}

export interface WireCluster extends MasterFields, EndpointFields {
  id: string;
  name: string;
  provider?: Text;
  type?: Text;
  state?: Text;
  resourceGroup?: Text;
  workerCount?: number;
  masterKubeVersion?: Text;
  versionEOS?: Text;
  supportedOperatingSystems?: string[] | null;
  lifecycle?: MasterFields | null;
  serviceEndpoints?: EndpointFields | null;
  virtualPrivateEndpointURL?: Text;
  caCertRotationStatus?: { status?: Text } | null;
}

export interface WireWorker {
  id: string;
  flavor?: Text;
  location?: Text;
  poolID?: Text;
  poolName?: Text;
  health?: { state?: Text; message?: Text } | null;
  kubeVersion?: { actual?: Text; desired?: Text; target?: Text } | null;
  lifecycle?: {
    actualState?: Text;
    desiredState?: Text;
    pendingOperation?: Text;
    message?: Text;
    actualOperatingSystem?: Text;
    desiredOperatingSystem?: Text;
  } | null;
  networkInterfaces?: { ipAddress?: Text; primary?: boolean }[] | null;
  networkInformation?: { privateIP?: Text } | null;
}

export interface WirePool {
  id: string;
  poolName: string;
  /** IBM counts the workers for each zone, not for the whole pool. */
  workerCount?: number;
  autoscaleEnabled?: boolean;
  operatingSystem?: Text;
  labels?: Record<string, string> | null;
  /** Each taint's key maps to `value:effect`. */
  taints?: Record<string, string> | null;
  zones?: { id: string; workerCount?: number; autobalanceEnabled?: boolean }[] | null;
}

export interface WireAddon {
  name: string;
  version?: Text;
  supportedKubeRange?: Text;
  supportedOCPRange?: Text;
}

export type WireVersions = Partial<
  Record<string, { major: number; minor: number; patch: number; end_of_service?: Text }[] | null>
>;
