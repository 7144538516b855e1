import { DroverError } from '../contract/errors.js';
import { shown } from '../contract/fields.js';
import { suggest } from '../contract/nearest.js';
import type { HttpAnswer } from '../platform/transport.js';
import type { SimIksCluster } from './ibm/cluster.js';
import type { IbmSite } from './ibm/site.js';
import type { WorkerFate } from './ibm/spec.js';
import type { SimKubernetes, Workload } from './kubernetes/cluster.js';
import type { SimRancherCluster } from './rancher/cluster.js';
import type { SimHostedCluster } from './rancher/hosted/cluster.js';
import type { RancherSite } from './rancher/site.js';
import { json, type SimRequest } from './world.js';

const FAILURES = ['lost-node', 'bad-image', 'bad-flag', 'blocking-budget', 'provider-down'] as const;
type Failure = (typeof FAILURES)[number];

type Mend = () => void;
/** One cluster, with a way to start each failure that it can have. */
type Subject = { name: string } & Partial<Record<Failure, () => Mend>>;

function blockDrains(kube: SimKubernetes): Mend {
  const ledger: Workload = { name: 'ledger', budget: { maxUnavailable: 0 } };
  kube.deploy(ledger);
  return () => kube.undeploy(ledger);
}

function ibmSubject(cluster: SimIksCluster): Subject {
  const { name, kube, workerFates } = cluster;
  const failNextWorker = (fate: WorkerFate): Mend => {
    workerFates.push(fate);
    return () => {
      workerFates.length = 0;
      for (const worker of cluster.liveWorkers)
        if (!worker.condemned && ['provisioning', 'reloading'].includes(worker.state)) cluster.heal(worker);
    };
  };
  return {
    name,
    'blocking-budget': () => blockDrains(kube),
    'lost-node': () => failNextWorker('stuck'),
    'bad-image': () => failNextWorker('deploy_failed'),
  };
}

function rancherSubject(cluster: SimRancherCluster): Subject {
  const { name, kube, planner } = cluster;
  const failImages = (fate: 'never-joins' | 'never-ready'): Mend => {
    cluster.otherImages = { than: cluster.bootedImages(), fate };
    return () => (cluster.otherImages = undefined);
  };
  return {
    name,
    'blocking-budget': () => blockDrains(kube),
    'bad-image': () => failImages('never-ready'),
    'lost-node'() {
      const lost: (() => void)[] = [];
      const mend = failImages('never-joins');
      planner.heldStarts = lost;
      return () => {
        mend();
        planner.heldStarts = undefined;
        for (const start of lost) start();
      };
    },
    'bad-flag'() {
      planner.onlyFlags = new Map([...kube.nodes.keys()].map((node) => [node, planner.kubeletArgs(node) ?? []]));
      return () => (planner.onlyFlags = undefined);
    },
  };
}

function hostedSubject({ object, cloud }: SimHostedCluster): Subject {
  const letJoin = (count: number): void => cloud.groups.forEach((group) => (group.nodesThatJoin = count));
  const failNodes = (): Mend => {
    letJoin(0);
    return () => letJoin(Infinity);
  };
  return {
    name: object.spec.displayName,
    'blocking-budget': () => blockDrains(cloud.kube),
    'lost-node': failNodes,
    'bad-image': failNodes,
  };
}

const refusal = (message: string): DroverError => new DroverError('invalid', 'INVALID_INPUT', message);

/** The failures that a person asks for, to rehearse an incident. Each is written `FAILURE` or `FAILURE:CLUSTER`. */
export class Drills {
  providersAreDown = false;
  private readonly standing = new Map<string, Mend>();

  constructor(
    private readonly ibm: IbmSite,
    private readonly rancher: RancherSite,
  ) {}

  start(drill: string): void {
    for (const [key, start] of this.partsOf(drill)) if (!this.standing.has(key)) this.standing.set(key, start());
  }

  mend(drill: string): void {
    for (const [key] of this.partsOf(drill)) {
      this.standing.get(key)?.();
      this.standing.delete(key);
    }
  }

  /** PUT /failures/DRILL starts a failure, and DELETE mends it. Every answer lists those that stand. */
  handle({ method, path }: SimRequest): HttpAnswer | undefined {
    const [matched, drill = ''] = /^\/failures(?:\/(.*))?$/.exec(path) ?? [];
    if (!matched) return undefined;
    try {
      if (method === 'PUT') this.start(drill);
      else if (method === 'DELETE') this.mend(drill);
      else if (method !== 'GET') return json(405, { detail: 'Use PUT to start a failure, and DELETE to mend it.' });
      return json(200, { failures: [...this.standing.keys()] });
    } catch (error) {
      if (!(error instanceof DroverError)) throw error;
      return json(422, { detail: error.message });
    }
  }

  private partsOf(drill: string): [key: string, start: () => Mend][] {
    const [, given = '', name] = /^([^:]*)(?::(.*))?$/s.exec(drill) ?? [];
    const failure = FAILURES.find((known) => known === given);
    if (!failure) throw refusal(`${shown(given)} is not a failure. Give one of ${FAILURES.join(', ')}.`);
    if (failure === 'provider-down') {
      if (name !== undefined) throw refusal('provider-down takes no cluster, since it stops every answer.');
      return [[failure, () => this.stopProviders()]];
    }
    const all = [
      ...this.ibm.allClusters.map(ibmSubject),
      ...[...this.rancher.clusters.values()].map(rancherSubject),
      ...[...this.rancher.hosted.clusters.values()].map(hostedSubject),
    ];
    const chosen = all.filter((subject) => name === undefined || subject.name === name);
    if (name !== undefined && chosen.length === 0) {
      const names = all.map((subject) => subject.name);
      throw refusal(`The simulator has no cluster ${shown(name)}. ${suggest(name, names)}`);
    }
    const parts = chosen.flatMap(({ name: cluster, [failure]: start }): [string, () => Mend][] =>
      start ? [[`${failure}:${cluster}`, start]] : [],
    );
    if (parts.length === 0) throw refusal(`${failure} needs an RKE2 or K3s cluster.`);
    return parts;
  }

  private stopProviders(): Mend {
    this.providersAreDown = true;
    return () => (this.providersAreDown = false);
  }
}
