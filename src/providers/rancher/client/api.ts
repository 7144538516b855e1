import type { z } from 'zod';
import { messageOf } from '../../../contract/errors.js';
import { KubernetesClient, KubernetesError } from '../../../kubernetes/client.js';
import { type NodesRead, NodeWatch } from '../../../kubernetes/node-watch.js';
import type { Clock } from '../../../platform/clock.js';
import { redact } from '../../../platform/secrets.js';
import { type Tls, TransportError } from '../../../platform/transport.js';
import { type Focus, type Outcome, ProviderError, type ProviderParts } from '../../port/index.js';
import { type ApiWrite, outcomeOf } from './writes.js';

export interface RancherConnection {
  name: string;
  /** An origin, without a path. */
  url: string;
  token: string;
  ca: string | undefined;
  readOnly: boolean;
}

export interface Downstream extends NodesRead {
  /** This is absent when there is a `problem`. */
  client?: KubernetesClient;
  problem?: string;
}

/** These Accept headers keep a Secret's data on the server. */
export const METADATA_LIST = { accept: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1' };
const METADATA = { accept: 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1' };

const statusOf = (error: unknown): number | undefined => (error instanceof KubernetesError ? error.status : undefined);

/** One Rancher server. Its reads throw `ProviderError`. */
export class RancherApi {
  readonly clock: Clock;
  /** This reaches Rancher's own routes, such as the release lists. Wrap its requests in `read`. */
  readonly root: KubernetesClient;
  /** This reaches the management cluster. Wrap its requests in `read`. */
  readonly management: KubernetesClient;
  private readonly tls: Tls | undefined;
  private readonly watch: NodeWatch;

  constructor(
    readonly connection: RancherConnection,
    private readonly parts: ProviderParts,
  ) {
    this.clock = parts.clock;
    this.watch = new NodeWatch(parts.clock);
    this.tls = connection.ca ? { ca: connection.ca } : undefined;
    this.root = this.clientAt('');
    this.management = this.downstream('local');
  }

  downstream(clusterId: string): KubernetesClient {
    return this.clientAt(`/k8s/clusters/${encodeURIComponent(clusterId)}`);
  }

  /** The tunnel to a cluster drops now and then, so a failure is returned as a `problem` and not thrown. */
  async nodes(clusterId: string, purpose: Focus['purpose']): Promise<Downstream> {
    const client = this.downstream(clusterId);
    try {
      return { ...(await this.watch.read(clusterId, client, purpose === 'watch')), client };
    } catch (error) {
      if (!(error instanceof KubernetesError)) throw error;
      return { nodes: [], problem: error.message };
    }
  }

  get<Value>(path: string, schema: z.ZodType<Value>): Promise<Value> {
    return this.read(this.management.get(path, schema));
  }

  /** Gives undefined for an object that does not exist. */
  find<Value>(path: string, schema: z.ZodType<Value>): Promise<Value | undefined> {
    return this.read(this.unless([404], this.management.get(path, schema)));
  }

  list<Item>(path: string, itemSchema: z.ZodType<Item>, query?: Record<string, string>): Promise<Item[]> {
    return this.read(this.management.list(path, itemSchema, query));
  }

  /** Gives undefined where the answer has one of these statuses. */
  unless<Value>(statuses: number[], request: Promise<Value>): Promise<Value | undefined> {
    return request.catch((error: unknown) => {
      if (statuses.includes(statusOf(error) ?? 0)) return undefined;
      throw error;
    });
  }

  /** Turns a request's `KubernetesError` into a `ProviderError` with a hint. */
  read<Value>(request: Promise<Value>): Promise<Value> {
    return request.catch((error: unknown) => {
      throw error instanceof KubernetesError ? this.failure(error) : error;
    });
  }

  gone(cluster: string): ProviderError {
    const hint = 'Check that it still exists, and that the token may read it.';
    return new ProviderError('CLUSTER_GONE', this.connection.name, `Rancher shows no cluster ${cluster}`, hint);
  }

  async send(write: ApiWrite, notAfter: number): Promise<Outcome> {
    const { method, path, downstream = 'local', patchType, body } = write;
    if (this.connection.readOnly) return { is: 'refused', detail: 'the connection is read-only', final: true };
    if (this.clock.now() > notAfter) return { is: 'deferred', detail: 'its deadline passed before it could be sent' };
    const headers = { ...METADATA, ...(patchType && { 'content-type': `application/${patchType}-patch+json` }) };
    try {
      const answer = await this.downstream(downstream).request(method, `${path}?fieldManager=drover`, body, headers);
      return outcomeOf(write, answer, this.clock.now());
    } catch (error) {
      const detail = redact(messageOf(error));
      return error instanceof TransportError && !error.maybeSent
        ? { is: 'deferred', detail }
        : { is: 'unknown', detail };
    }
  }

  private clientAt(prefix: string): KubernetesClient {
    const { url, token } = this.connection;
    return new KubernetesClient(this.parts.transport, { server: url + prefix, token, tls: this.tls });
  }

  private failure({ status, message }: KubernetesError): ProviderError {
    const { name, url } = this.connection;
    if (status === 401) {
      const hint = 'It may have expired, or be scoped to one cluster. Make an API key with no scope.';
      return new ProviderError('PROVIDER_DENIED', name, `Rancher refused the token (${message})`, hint);
    }
    if (status === 403) {
      const hint = "Cluster Owner is not enough: give the token's user the GlobalRole in docs/reference/rancher.md.";
      return new ProviderError('PROVIDER_DENIED', name, `Rancher denied access (${message})`, hint);
    }
    if (status === 429)
      return new ProviderError('PROVIDER_THROTTLED', name, 'Rancher is throttling requests', 'This passes by itself.');
    const hint = /certificate/i.test(message)
      ? 'For a private CA, give its certificate in RANCHER_CA_CERTS, or as caCerts in the config file.'
      : "Check the network, and that the URL is Rancher's.";
    return new ProviderError('PROVIDER_UNREACHABLE', name, `Rancher at ${url} failed (${message})`, hint);
  }
}
