import type { Metadata } from '../../../kubernetes/objects.js';
import { Cache } from '../../../platform/cache.js';
import type { RancherApi } from '../client/api.js';
import { driverOf, type ImageFields, imageFieldsOf } from './drivers.js';
import { type ImageRecords, type MachineConfig, pathOf, pluralOf, poolsOf, type Records, refKey } from './snapshot.js';
import {
  CLUSTER_LABEL,
  CONFIG_API,
  type WireCluster,
  type WireControlPlane,
  type WireDeployment,
  type WireMachine,
  type WireSet,
} from '../client/wire.js';

type Fields = Record<string, unknown>;
type Ref = { kind?: string; name?: string };

const PROVISIONING = 'provisioning.cattle.io/v1';
const DISCOVERY_MAX_AGE_MS = 600_000;
const MOST_REMEMBERED = 20_000;

const unique = <Item extends Ref>(refs: (Item | null | undefined)[]): Item[] => [
  ...new Map(refs.flatMap((ref) => (ref?.name && driverOf(ref.kind) ? [[refKey(ref), ref]] : []))).values(),
];

/** Reads the management cluster's objects for provisioned clusters. It writes nothing. */
export class RecordReader {
  private readonly places = new Map<string, Metadata>();
  private readonly capi: Cache<string>;
  /** These can be cached, since a machine's driver fields never change and a template is named by their hash. */
  private readonly built = new Map<string, ImageFields>();

  constructor(private readonly api: RancherApi) {
    this.capi = new Cache(api.clock);
  }

  async clusters(): Promise<WireCluster[]> {
    const { api } = this;
    const all = await api.read(api.unless([403], api.management.list<WireCluster>(`/apis/${PROVISIONING}/clusters`)));
    const clusters = (all ?? (await this.permittedClusters())).filter(
      ({ spec, status }) => spec.rkeConfig && status?.clusterName,
    );
    for (const { metadata, status } of clusters) this.places.set(status?.clusterName ?? '', metadata);
    return clusters;
  }

  /** Counts the Machines of each cluster in a namespace. */
  async machineCounts(namespace: string): Promise<Map<string, number>> {
    const { api } = this;
    const path = pathOf(await this.capiVersion(), namespace, 'machines');
    const counts = new Map<string, number>();
    for (const { metadata } of (await api.read(api.unless([403], api.management.list<WireMachine>(path)))) ?? []) {
      const cluster = metadata.labels?.[CLUSTER_LABEL] ?? '';
      counts.set(cluster, (counts.get(cluster) ?? 0) + 1);
    }
    return counts;
  }

  async read(id: string, withImages: boolean): Promise<Records> {
    const { api } = this;
    const [cluster, capi] = await Promise.all([this.cluster(id), this.capiVersion()]);
    const { name, namespace = '' } = cluster.metadata;
    const own = <Item>(plural: string): Promise<Item[]> =>
      api.list(pathOf(capi, namespace, plural), { labelSelector: `${CLUSTER_LABEL}=${name}` });
    // Each kind is read after the kind that controls it, so that no object is older than its owner.
    const [controlPlane, deployments] = await Promise.all([
      api.find<WireControlPlane>(pathOf('rke.cattle.io/v1', namespace, 'rkecontrolplanes', name)),
      own<WireDeployment>('machinedeployments'),
    ]);
    const sets = await own<WireSet>('machinesets');
    const machines = await own<WireMachine>('machines');
    const records = { capi, cluster, controlPlane, deployments, sets, machines, configs: new Map(), built: new Map() };
    return withImages ? { ...records, ...(await this.images(records)) } : records;
  }

  /** A token with rights in some namespaces only cannot list across them, but Rancher's Steve API does that for it. */
  private async permittedClusters(): Promise<WireCluster[]> {
    const clusters: WireCluster[] = [];
    let next: string | undefined;
    do {
      const query = next ? `?continue=${encodeURIComponent(next)}` : '';
      const page = await this.api.read(
        this.api.root.get<{ data?: WireCluster[]; continue?: string }>(`/v1/provisioning.cattle.io.clusters${query}`),
      );
      clusters.push(...(page.data ?? []));
      next = page.continue;
    } while (next);
    return clusters;
  }

  private async cluster(id: string): Promise<WireCluster> {
    if (!this.places.has(id)) await this.clusters();
    const { namespace = '', name } = this.places.get(id) ?? {};
    const cluster = name
      ? await this.api.find<WireCluster>(pathOf(PROVISIONING, namespace, 'clusters', name))
      : undefined;
    // Another cluster may have taken the name.
    if (cluster?.status?.clusterName !== id) throw this.api.gone(name ?? id);
    return cluster;
  }

  private capiVersion(): Promise<string> {
    return this.capi.get('', DISCOVERY_MAX_AGE_MS, async () => {
      const group = await this.api.get<{ preferredVersion?: { version?: string } }>('/apis/cluster.x-k8s.io');
      return `cluster.x-k8s.io/${group.preferredVersion?.version ?? 'v1beta1'}`;
    });
  }

  private async images({ cluster, deployments, sets, machines }: Records): Promise<ImageRecords> {
    const { namespace = '' } = cluster.metadata;
    const configRefs = poolsOf(cluster).map(({ machineConfigRef: ref }) =>
      (ref?.apiVersion || CONFIG_API) === CONFIG_API ? ref : undefined,
    );
    const builtRefs = [
      ...[...deployments, ...sets].map(({ spec }) => spec.template?.spec?.infrastructureRef),
      ...machines.map(({ spec }) => spec.infrastructureRef),
    ];
    const each = async <Value>(
      refs: Ref[],
      read: (ref: Ref) => Promise<Value | undefined>,
    ): Promise<Map<string, Value>> => {
      const found = new Map<string, Value>();
      for (const ref of refs) {
        const value = await read(ref);
        if (value) found.set(refKey(ref), value);
      }
      return found;
    };
    const [configs, built] = await Promise.all([
      each(unique(configRefs), (ref) => this.config(namespace, ref)),
      each(unique(builtRefs), (ref) => this.builtFields(cluster, ref)),
    ]);
    return { configs, built };
  }

  private async config(namespace: string, { kind = '', name }: Ref): Promise<MachineConfig | undefined> {
    const object = await this.api.find<Fields & { metadata: Metadata }>(
      pathOf(CONFIG_API, namespace, pluralOf(kind), name),
    );
    return object && { kind, metadata: object.metadata, fields: imageFieldsOf(object) };
  }

  private async builtFields({ metadata }: WireCluster, { kind = '', name }: Ref): Promise<ImageFields | undefined> {
    const key = `${metadata.uid}/${kind}/${name}`;
    if (this.built.has(key)) return this.built.get(key);
    const path = pathOf('rke-machine.cattle.io/v1', metadata.namespace ?? '', pluralOf(kind), name);
    const object = await this.api.find<{ spec?: Fields & { template?: { spec?: Fields } } }>(path);
    if (!object) return undefined;
    if (this.built.size >= MOST_REMEMBERED) this.built.clear();
    const fields = imageFieldsOf(kind.endsWith('Template') ? object.spec?.template?.spec : object.spec);
    this.built.set(key, fields);
    return fields;
  }
}
