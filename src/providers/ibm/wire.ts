// What IBM's API answers. Empty values come as "" or null, and unknown fields are ignored.

type Text = string | null | undefined;

interface MasterFields {
  masterState?: Text;
  masterStatus?: Text;
  masterHealth?: Text;
  masterStatusModifiedDate?: Text;
}

export interface WireCluster extends MasterFields {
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
  serviceEndpoints?: { privateServiceEndpointURL?: Text } | null;
  privateServiceEndpointURL?: Text;
}

export interface WireWorker {
  id: string;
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
  /** Per zone. */
  workerCount?: number;
  autoscaleEnabled?: boolean;
  operatingSystem?: Text;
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
