/** `private-signed` is the second name of OpenShift's private endpoint, with a publicly trusted certificate. */
export type Endpoint = 'public' | 'private' | 'private-signed' | 'vpe';

export const KUBE_TOKEN = 'simulated-admin-credential';

const base64 = (text: string | undefined): string | undefined => text && Buffer.from(text).toString('base64');

/** Holds the endpoints of one cluster's Kubernetes API, and the credentials that IBM hands out for it. */
export class SimEndpoints {
  /** Only newer VPC clusters have a `vpe`. */
  enabled: Endpoint[] = ['public', 'private'];
  /** The client's network has no route to these endpoints. */
  unreachable: Endpoint[] = [];
  /** These replace the simulator's own origin, for example with that of a TLS server in front of it. */
  origins: Partial<Record<Endpoint, string>> = {};
  /** These are in PEM. Without a client certificate the kubeconfig holds a token. */
  certificates: { ca?: string; cert?: string; key?: string } = {};

  constructor(private readonly cluster: { id: string; name: string; type: string }) {}

  answers(endpoint: Endpoint): boolean {
    const kind = endpoint === 'private-signed' ? 'private' : endpoint;
    return this.enabled.includes(kind) && !this.unreachable.includes(kind);
  }

  /** The URL is empty for an endpoint that is not enabled. */
  url(endpoint: Endpoint, origin: string): string {
    return this.enabled.includes(endpoint) ? this.address(endpoint, origin) : '';
  }

  get caCert(): string {
    return base64(this.certificates.ca) ?? '';
  }

  /** OpenShift's kubeconfig holds no CA, and so names a host that has a publicly trusted certificate. */
  kubeconfig(origin: string): object {
    const { name, type } = this.cluster;
    const { cert, key } = this.certificates;
    const isOpenShift = type === 'openshift';
    const endpoint = this.enabled.includes('public') ? 'public' : isOpenShift ? 'private-signed' : 'private';
    const trust = !isOpenShift && this.caCert ? { 'certificate-authority-data': this.caCert } : {};
    const user = cert
      ? { 'client-certificate-data': base64(cert), 'client-key-data': base64(key) }
      : { token: KUBE_TOKEN };
    return {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name, cluster: { server: this.address(endpoint, origin), ...trust } }],
      users: [{ name: 'admin', user }],
      contexts: [{ name, context: { cluster: name, user: 'admin' } }],
    };
  }

  private address(endpoint: Endpoint, origin: string): string {
    return `${this.origins[endpoint] ?? origin}/iks${endpoint === 'public' ? '' : `-${endpoint}`}/${this.cluster.id}`;
  }
}
