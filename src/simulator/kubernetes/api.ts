import { parseJson } from '../../platform/json.js';
import type { HttpAnswer } from '../../platform/transport.js';
import { json, type SimRequest } from '../world.js';
import { appsObject } from './apps-objects.js';
import { namespaceOf, type SimKubernetes, type SimNode, type SimPod } from './cluster.js';
import { mergePatch } from './merge-patch.js';
import { nodeChanges } from './node-changes.js';
import { autoscalerObjects, claimObject, patchDeployment } from './scaling.js';
import { attachmentObject, budgetObjects, podObject, volumeObject } from './workload-objects.js';

export const failure = (code: number, reason: string, message: string): HttpAnswer =>
  json(code, { kind: 'Status', apiVersion: 'v1', status: 'Failure', reason, message, code });

export function pagedList(items: unknown[], query: URLSearchParams, resourceVersion?: string): HttpAnswer {
  const start = Number(query.get('continue') ?? 0);
  const end = start + Number(query.get('limit') ?? items.length);
  return json(200, {
    kind: 'List',
    metadata: { resourceVersion, ...(end < items.length && { continue: String(end) }) },
    items: items.slice(start, end),
  });
}

/** A kubelet that is starting says so itself. Of one that has gone silent, the node controller speaks. */
function readyCondition(ready: boolean, joining: boolean): object {
  if (ready) return { type: 'Ready', status: 'True' };
  return joining
    ? { type: 'Ready', status: 'False', reason: 'KubeletNotReady', message: 'container runtime network not ready' }
    : {
        type: 'Ready',
        status: 'Unknown',
        reason: 'NodeStatusUnknown',
        message: 'Kubelet stopped posting node status.',
      };
}

export const nodeObject = ({ metadata, spec, nodeInfo, allocatable, ready, joining }: SimNode): object => ({
  metadata,
  spec,
  status: { nodeInfo, allocatable, conditions: [readyCondition(ready, joining)] },
});

function listNodes(kube: SimKubernetes, query: URLSearchParams): HttpAnswer {
  const onlyCordoned = query.get('fieldSelector') === 'spec.unschedulable=true';
  const nodes = [...kube.nodes.values()].filter(({ spec }) => !onlyCordoned || spec.unschedulable);
  return pagedList(nodes.map(nodeObject), query, nodeChanges(kube).at(-1)?.resourceVersion);
}

/** The watch ends at once, as if its time were up. A version that is too old gets an error event, under status 200. */
function watchNodes(kube: SimKubernetes, query: URLSearchParams): HttpAnswer {
  const changes = nodeChanges(kube);
  const from = changes.findLastIndex(({ resourceVersion }) => resourceVersion === query.get('resourceVersion'));
  const expired = { kind: 'Status', metadata: {}, status: 'Failure', reason: 'Expired', code: 410 };
  const events =
    from < 0
      ? [{ type: 'ERROR', object: expired }]
      : changes.slice(from + 1).flatMap<object>(({ type, name, resourceVersion }) => {
          const node = kube.nodes.get(name);
          if (type === 'DELETED') return { type, object: { metadata: { name, resourceVersion } } };
          return node?.metadata.resourceVersion === resourceVersion ? { type, object: nodeObject(node) } : [];
        });
  const body = events.map((event) => `${JSON.stringify(event)}\n`).join('');
  return { status: 200, headers: { 'content-type': 'application/json' }, body };
}

/** A change of Drover's own taint is recorded under a name of its own. */
function patchName(before: SimNode['spec'], after: SimNode['spec']): string {
  const isTainted = ({ taints }: SimNode['spec']): boolean =>
    taints?.some(({ key }) => key === 'drover.io/outdated') ?? false;
  return isTainted(before) === isTainted(after) ? 'patchNode' : isTainted(after) ? 'taint' : 'untaint';
}

function patchNode(kube: SimKubernetes, node: SimNode, { headers, body, query }: SimRequest): HttpAnswer {
  const { record, timeline } = kube.world;
  if (!headers['content-type']?.includes('merge-patch+json'))
    return failure(415, 'UnsupportedMediaType', 'send a merge patch');
  const { name, resourceVersion } = node.metadata;
  const { metadata, spec } = mergePatch({ metadata: node.metadata, spec: node.spec }, parseJson(body) ?? {});
  if (metadata.resourceVersion !== resourceVersion)
    return failure(409, 'Conflict', `the object "${name}" has been modified`);
  if (query.has('dryRun')) return json(200, nodeObject({ ...node, metadata, spec }));
  const [was, is] = [node.spec.unschedulable === true, spec.unschedulable === true];
  record.writes.push({
    at: timeline.now,
    cluster: kube.name,
    call: was === is ? patchName(node.spec, spec) : is ? 'cordon' : 'uncordon',
    target: name,
  });
  if (was && !is && node.cordonedByHand) record.violations.push(`A person's cordon on ${name} was lifted.`);
  kube.change(name, {
    metadata,
    spec,
    ...(was !== is && { cordonedAt: is ? timeline.now : undefined, cordonedByHand: is && node.cordonedByHand }),
  });
  return json(200, nodeObject(node));
}

function refusal(kube: SimKubernetes, pod: SimPod): HttpAnswer | undefined {
  const { workload } = pod;
  const status = (code: number, fields: object): HttpAnswer =>
    json(code, { kind: 'Status', apiVersion: 'v1', status: 'Failure', code, ...fields });
  switch (kube.refuser(pod)) {
    case 'webhook':
      return status(400, {
        message: `admission webhook "evictions.example.com" denied the request: ${workload.webhookDenial}`,
      });
    case 'budgets':
      return status(500, {
        message: 'This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.',
      });
    case 'budget': {
      const { desiredHealthy, currentHealthy } = kube.budgetStatus(workload);
      const message = `The disruption budget ${workload.name} needs ${desiredHealthy} healthy pods and has ${currentHealthy} currently`;
      return status(429, {
        reason: 'TooManyRequests',
        message: "Cannot evict pod as it would violate the pod's disruption budget.",
        details: { causes: [{ reason: 'DisruptionBudget', message }] },
      });
    }
    case undefined:
      return undefined;
  }
}

function evict(kube: SimKubernetes, pod: SimPod, { query }: SimRequest): HttpAnswer {
  const refused = refusal(kube, pod);
  if (refused) return refused;
  if (!query.has('dryRun')) {
    kube.world.record.writes.push({ at: kube.world.timeline.now, cluster: kube.name, call: 'evict', target: pod.name });
    kube.terminate(pod, 'eviction');
  }
  return json(201, { kind: 'Status', apiVersion: 'v1', status: 'Success', code: 201 });
}

function reviewAccess(kube: SimKubernetes, body: string): HttpAnswer {
  const { spec } = (parseJson(body) ?? {}) as { spec?: { resourceAttributes?: Record<string, string | undefined> } };
  const { verb, resource, subresource } = spec?.resourceAttributes ?? {};
  return json(201, {
    spec,
    status: { allowed: !kube.denied.has(`${verb} ${[resource, subresource].filter(Boolean).join('/')}`) },
  });
}

/** Serves the Kubernetes API of one cluster. `path` is what follows the cluster's own prefix. */
export function serveKubernetes(kube: SimKubernetes, path: string, request: SimRequest): HttpAnswer {
  const { method, query, body } = request;
  if (!kube.reachable) return { status: 503, headers: {}, body: 'service unavailable' };
  const given = (right: string, answer: () => HttpAnswer): HttpAnswer =>
    kube.denied.has(right) ? failure(403, 'Forbidden', `cannot ${right}`) : answer();
  const onNode = /^spec\.nodeName=(.*)$/.exec(query.get('fieldSelector') ?? '')?.[1];
  const named = /^metadata\.name=(.*)$/.exec(query.get('fieldSelector') ?? '')?.[1];
  const app = /^app=(.*)$/.exec(query.get('labelSelector') ?? '')?.[1];
  const inNamespace = /^\/api\/v1\/namespaces\/([^/]+)\/pods$/.exec(path)?.[1];
  if (method === 'GET' && (path === '/api/v1/pods' || inNamespace)) {
    const pods = kube.pods.filter(
      ({ node, workload }) =>
        (onNode === undefined || node === onNode) &&
        (app === undefined || workload.name === app) &&
        (inNamespace === undefined || namespaceOf(workload) === inNamespace),
    );
    return given('list pods', () =>
      pagedList(
        pods.map((pod) => podObject(kube, pod)),
        query,
      ),
    );
  }
  const [, appsNamespace, resource, appsName] =
    /^\/apis\/apps\/v1\/namespaces\/([^/]+)\/([^/]+)\/([^/]+)$/.exec(path) ?? [];
  if (method === 'GET' && resource) {
    return given(`get ${resource}`, () => {
      const object = appsObject(kube, resource, appsNamespace, appsName);
      return object ? json(200, object) : failure(404, 'NotFound', `${resource}.apps "${appsName}" not found`);
    });
  }
  const deployment = kube.workloads.find((one) => one.name === appsName && namespaceOf(one) === appsNamespace);
  if (method === 'PATCH' && resource === 'deployments' && deployment) {
    return given('patch deployments', () =>
      patchDeployment(kube, deployment, body, query.has('dryRun'))
        ? json(200, appsObject(kube, resource, appsNamespace, appsName))
        : failure(409, 'Conflict', `the object "${appsName}" has been modified`),
    );
  }
  const autoscalersOf = /^\/apis\/autoscaling\/v2\/namespaces\/([^/]+)\/horizontalpodautoscalers$/.exec(path)?.[1];
  if (method === 'GET' && autoscalersOf)
    return given('list horizontalpodautoscalers', () => pagedList(autoscalerObjects(kube, autoscalersOf), query));
  const [, claimNamespace = '', claimName] =
    /^\/api\/v1\/namespaces\/([^/]+)\/persistentvolumeclaims\/([^/]+)$/.exec(path) ?? [];
  const claim = claimName && claimObject(kube, claimNamespace, claimName);
  if (method === 'GET' && claim) return given('get persistentvolumeclaims', () => json(200, claim));
  switch (`${method} ${path}`) {
    case 'GET /metrics':
      return { status: 200, headers: { 'content-type': 'text/plain' }, body: kube.metrics };
    case 'GET /api/v1/nodes':
      return query.has('watch')
        ? given('watch nodes', () => watchNodes(kube, query))
        : given('list nodes', () => listNodes(kube, query));
    case 'GET /api/v1/persistentvolumes': {
      const volumes = kube.volumes.filter(({ claim }) => named === undefined || named === `pv-${claim}`);
      return given('list persistentvolumes', () => pagedList(volumes.map(volumeObject), query));
    }
    case 'GET /apis/storage.k8s.io/v1/volumeattachments':
      return given('list volumeattachments', () => pagedList(kube.attachments().map(attachmentObject), query));
    case 'GET /apis/policy/v1/poddisruptionbudgets':
      return given('list poddisruptionbudgets', () =>
        pagedList(
          kube.workloads.flatMap((workload) => budgetObjects(kube, workload)),
          query,
        ),
      );
    case 'POST /apis/authorization.k8s.io/v1/selfsubjectaccessreviews':
      return reviewAccess(kube, body);
  }
  const node = kube.nodes.get(/^\/api\/v1\/nodes\/([^/]+)$/.exec(path)?.[1] ?? '');
  if (node && method === 'GET') return json(200, nodeObject(node));
  if (node && method === 'PATCH') return given('patch nodes', () => patchNode(kube, node, request));
  const [, namespace, podName] = /^\/api\/v1\/namespaces\/([^/]+)\/pods\/([^/]+)\/eviction$/.exec(path) ?? [];
  const pod = kube.pods.find(({ name, workload }) => name === podName && namespaceOf(workload) === namespace);
  if (pod && method === 'POST') return given('create pods/eviction', () => evict(kube, pod, request));
  return failure(404, 'NotFound', `${path} not found`);
}
