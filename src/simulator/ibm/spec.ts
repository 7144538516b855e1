export interface PoolSpec {
  name: string;
  zones: string[];
  perZone?: number;
  autobalance?: boolean;
  autoscale?: boolean;
  operatingSystem?: string;
  flavor?: string;
  labels?: Record<string, string>;
  /** Each taint's key maps to `value:effect`. */
  taints?: Record<string, string>;
}

export interface IksSpec {
  name: string;
  /** The default is vpc-gen2. */
  provider?: 'vpc-gen2' | 'classic' | 'satellite';
  /** A version of the 4 series makes it an OpenShift cluster. */
  master: string;
  workers: string;
  pools: PoolSpec[];
}

export interface SimPool extends Required<PoolSpec> {
  id: string;
}

export interface SimWorker {
  id: string;
  pool: SimPool;
  zone: string;
  ip: string;
  state: string;
  health: string;
  actual: string;
  desired: string;
  operatingSystem: string;
  /** IBM has accepted its removal, although it may not show yet. */
  condemned: boolean;
  /** It takes no other worker's place, so the cluster lacks nothing while it is built. */
  extra?: boolean;
}

export type WorkerFate = 'ok' | 'provision_failed' | 'deploy_failed' | 'reloading_failed' | 'stuck';
export type MasterFate = 'ok' | 'update_failed' | 'update_cancelled' | 'rolled_back';
