import jsonPatch, { type Operation } from 'fast-json-patch';
import { parseJson } from '../../platform/json.js';
import type { HttpAnswer } from '../../platform/transport.js';
import { failure, pagedList } from '../kubernetes/api.js';
import { mergePatch } from '../kubernetes/merge-patch.js';
import { json, type SimRequest } from '../world.js';
import { asV1beta1 } from './capi/v1beta1.js';
import type { RancherServer } from './server.js';
import type { KubeObject } from './store.js';

const PATH = /^\/(?:api|apis\/([^/]+))\/(v[^/]+)(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?$/;
const VERBS: Record<string, string> = { GET: 'get', POST: 'create', PUT: 'update', PATCH: 'patch', DELETE: 'delete' };

/** Label selectors support only equality and existence, which is all that clients use. */
function matches(selector: string | null, labels: Record<string, string> = {}): boolean {
  return (selector?.split(',') ?? []).every((term) => {
    const [, key = '', operator, value] = /^([^=!]+)(?:(==?|!=)(.*))?$/.exec(term) ?? [];
    return operator ? (labels[key] === value) === (operator !== '!=') : key in labels;
  });
}

function patched(old: KubeObject, { method, headers, body }: SimRequest): KubeObject | HttpAnswer {
  const given = parseJson(body);
  if (!given || typeof given !== 'object') return failure(400, 'BadRequest', 'the body is not JSON');
  if (method === 'PUT') return given as KubeObject;
  if (headers['content-type']?.includes('merge-patch+json') && !headers['content-type'].includes('strategic'))
    return mergePatch(structuredClone(old), given);
  if (!headers['content-type']?.includes('json-patch+json'))
    return failure(415, 'UnsupportedMediaType', 'the body of the request was in an unknown format');
  const document = JSON.parse(JSON.stringify(old)) as KubeObject;
  try {
    for (const operation of given as Operation[]) {
      // Kubernetes lets a test for null pass on a key that is absent.
      const absent = operation.op === 'test' && jsonPatch.getValueByPointer(document, operation.path) === undefined;
      if (!absent || operation.value !== null) jsonPatch.applyOperation(document, operation, true);
    }
    return document;
  } catch {
    return failure(422, 'Invalid', 'the server rejected our request due to an error in our request');
  }
}

function update(site: RancherServer, old: KubeObject, request: SimRequest): KubeObject | HttpAnswer {
  const next = patched(old, request);
  if ('headers' in next) return next;
  const { name, namespace, uid, generation, creationTimestamp, deletionTimestamp, resourceVersion } = old.metadata;
  if ((next.metadata.resourceVersion ?? resourceVersion) !== resourceVersion)
    return failure(409, 'Conflict', `Operation cannot be fulfilled on "${name}": the object has been modified`);
  Object.assign(next.metadata, {
    name,
    namespace,
    uid,
    generation,
    creationTimestamp,
    deletionTimestamp,
    resourceVersion,
  });
  const refusal = site.store.refusalOf(next, old);
  if (refusal || request.query.has('dryRun')) return refusal ?? next;
  site.recordWrite(request, old);
  site.store.update(old, () => {
    for (const key of Object.keys(old)) if (!(key in next)) Reflect.deleteProperty(old, key);
    Object.assign(old, next);
  });
  return old;
}

function create(
  site: RancherServer,
  resource: string,
  namespace: string | undefined,
  request: SimRequest,
): KubeObject | HttpAnswer {
  const object = parseJson(request.body) as KubeObject | undefined;
  if (!object?.metadata?.name || !object.kind) return failure(422, 'Invalid', 'kind and metadata.name are required');
  if (site.store.get(resource, namespace, object.metadata.name))
    return failure(409, 'AlreadyExists', `${resource} "${object.metadata.name}" already exists`);
  object.metadata.namespace = namespace;
  const refusal = site.store.refusalOf(object, undefined);
  if (refusal || request.query.has('dryRun')) return refusal ?? object;
  site.recordWrite(request, object);
  return site.store.create(object);
}

/** Serves the Kubernetes API of the management cluster. */
export function serveManagement(site: RancherServer, request: SimRequest): HttpAnswer {
  const { method, path, query, headers } = request;
  const preferredVersion = { groupVersion: `cluster.x-k8s.io/${site.capiVersion}`, version: site.capiVersion };
  if (path === '/apis/cluster.x-k8s.io') return json(200, { kind: 'APIGroup', preferredVersion });
  const [, group, version, namespace, plural, name] =
    PATH.exec(path)?.map((part) => part && decodeURIComponent(part)) ?? [];
  if (!plural || (version === 'v1beta2' && site.capiVersion === 'v1beta1'))
    return failure(404, 'NotFound', 'the server could not find the requested resource');
  const resource = group ? `${plural}.${group}` : plural;
  const verb = method === 'GET' && !name ? 'list' : (VERBS[method] ?? method);
  site.rightsUsed.add(`${verb} ${resource}`);
  if (site.denied.has(`${verb} ${resource}`) || (site.namespacedOnly && !namespace && group !== 'management.cattle.io'))
    return failure(403, 'Forbidden', `${resource} is forbidden: User "u-drover" cannot ${verb} resource "${plural}"`);

  const shown = (object: KubeObject): object => {
    if (headers.accept?.includes('as=PartialObjectMetadata'))
      return { apiVersion: 'meta.k8s.io/v1', kind: 'PartialObjectMetadata', metadata: object.metadata };
    if (resource === 'secrets')
      site.world.record.violations.push(`The data of Secret ${object.metadata.name} was read.`);
    return group === 'cluster.x-k8s.io' && version === 'v1beta1' ? asV1beta1(object) : object;
  };
  const answer = (status: number, result: KubeObject | HttpAnswer): HttpAnswer =>
    'headers' in result ? result : json(status, shown(result));

  if (verb === 'list') {
    const items = site.store
      .list(resource)
      .filter(({ metadata }) => !namespace || metadata.namespace === namespace)
      .filter(({ metadata }) => matches(query.get('labelSelector'), metadata.labels));
    return pagedList(items.map(shown), query);
  }
  if (verb === 'create') return answer(201, create(site, resource, namespace, request));
  const object = site.store.get(resource, namespace, name ?? '');
  if (!object) return failure(404, 'NotFound', `${resource} "${name}" not found`);
  if (verb === 'delete') return failure(405, 'MethodNotAllowed', 'the simulator deletes nothing for a client');
  return answer(200, verb === 'get' ? object : update(site, object, request));
}
