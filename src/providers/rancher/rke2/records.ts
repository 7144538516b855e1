import { z } from 'zod';
import { type Metadata, named } from '../../../kubernetes/objects.js';
import { Cache } from '../../../platform/cache.js';
import { anyObject, text, wire } from '../../../platform/wire.js';
import type { RancherApi } from '../client/api.js';
import { driverOf, type ImageFields, imageFieldsOf } from './drivers.js';
import { type ImageRecords, type MachineConfig, pathOf, pluralOf, poolsOf, type Records, refKey } from './snapshot.js';
import {
  CLUSTER_LABEL,
  clusterSchema,
  CONFIG_API,
  controlPlaneSchema,
  deploymentSchema,
  machineSchema,
  setSchema,
  type WireCluster,
} from '../client/wire.js';

type Ref = { kind?: string; name?: string };

const PROVISIONING = 'provisioning.cattle.io/v1';
const DISCOVERY_MAX_AGE_MS = 600_000;
const MOST_REMEMBERED = 20_000;

const stevePageSchema = wire({ data: z.array(z.unknown()), continue: text }).transform((page) => ({
  items: page.data ?? [],
  next: page.continue,
}));
const groupSchema = wire({}, { preferredVersion: wire({}, { version: text.min(1) }) });
const configSchema = wire({}, named);
const builtSchema = wire({}, { spec: wire({ template: wire({ spec: anyObject }) }) });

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
    const all = await api.read(api.unless([403], api.management.list(`/apis/${PROVISIONING}/clusters`, clusterSchema)));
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
    for (const { metadata } of (await api.read(api.unless([403], api.management.list(path, machineSchema)))) ?? []) {
      const cluster = metadata.labels?.[CLUSTER_LABEL] ?? '';
      counts.set(cluster, (counts.get(cluster) ?? 0) + 1);
    }
    return counts;
  }

  async read(id: string, withImages: boolean): Promise<Records> {
    const { api } = this;
    const [cluster, capi] = await Promise.all([this.cluster(id), this.capiVersion()]);
    const { name, namespace = '' } = cluster.metadata;
    const own = <Item>(plural: string, schema: z.ZodType<Item>): Promise<Item[]> =>
      api.list(pathOf(capi, namespace, plural), schema, { labelSelector: `${CLUSTER_LABEL}=${name}` });
    // Each kind is read after the kind that controls it, so that no object is older than its owner.
    const [controlPlane, deployments] = await Promise.all([
      api.find(pathOf('rke.cattle.io/v1', namespace, 'rkecontrolplanes', name), controlPlaneSchema),
      own('machinedeployments', deploymentSchema),
    ]);
    const sets = await own('machinesets', setSchema);
    const machines = await own('machines', machineSchema);
    const records = { capi, cluster, controlPlane, deployments, sets, machines, configs: new Map(), built: new Map() };
    return withImages ? { ...records, ...(await this.images(records)) } : records;
  }

  /** A token with rights in some namespaces only cannot list across them, but Rancher's Steve API does that for it. */
  private permittedClusters(): Promise<WireCluster[]> {
    return this.api.read(this.api.root.pages('/v1/provisioning.cattle.io.clusters', stevePageSchema, clusterSchema));
  }

  private async cluster(id: string): Promise<WireCluster> {
    if (!this.places.has(id)) await this.clusters();
    const { namespace = '', name } = this.places.get(id) ?? {};
    const cluster = name
      ? await this.api.find(pathOf(PROVISIONING, namespace, 'clusters', name), clusterSchema)
      : undefined;
    // Another cluster may have taken the name.
    if (cluster?.status?.clusterName !== id) throw this.api.gone(name ?? id);
    return cluster;
  }

  private capiVersion(): Promise<string> {
    return this.capi.get('', DISCOVERY_MAX_AGE_MS, async () => {
      const group = await this.api.get('/apis/cluster.x-k8s.io', groupSchema);
      return `cluster.x-k8s.io/${group.preferredVersion.version}`;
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
    const object = await this.api.find(pathOf(CONFIG_API, namespace, pluralOf(kind), name), configSchema);
    return object && { kind, metadata: object.metadata, fields: imageFieldsOf(object) };
  }

  private async builtFields({ metadata }: WireCluster, { kind = '', name }: Ref): Promise<ImageFields | undefined> {
    const key = `${metadata.uid}/${kind}/${name}`;
    if (this.built.has(key)) return this.built.get(key);
    const path = pathOf('rke-machine.cattle.io/v1', metadata.namespace ?? '', pluralOf(kind), name);
    const object = await this.api.find(path, builtSchema);
    if (!object) return undefined;
    if (this.built.size >= MOST_REMEMBERED) this.built.clear();
    const fields = imageFieldsOf(kind.endsWith('Template') ? object.spec.template?.spec : object.spec);
    // An answer without any image field is not kept, so that a faulty one is not believed for good.
    if (Object.keys(fields).length > 0) this.built.set(key, fields);
    return fields;
  }
}
