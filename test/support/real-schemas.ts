import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { parse } from 'yaml';
import { describeWith, eventually } from './processes.js';
import { KUBERNETES_PROGRAMS, startKubernetes } from './real-kubernetes.js';

const CRDS = process.env.DROVER_TEST_CRDS;
const DEFINITIONS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const PROXY = '/k8s/clusters/local';

/** This `describe` is skipped without a kube-apiserver or the folder of Rancher's and Cluster API's CRDs. */
export const describeWithSchemas = CRDS ? describeWith(...KUBERNETES_PROGRAMS) : globalThis.describe.skip;

/** This stands in for the kinds whose schemas Rancher builds at run time. */
function openDefinition(group, kind) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind, plural },
      scope: 'Namespaced',
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
}

/** Starts a real kube-apiserver that holds the real schemas. */
export async function startSchemaServer(scope) {
  const real = await startKubernetes(scope, { controllers: '' });
  const definitions = [
    ...readdirSync(CRDS)
      .filter((file) => file.endsWith('.yaml'))
      .map((file) => parse(readFileSync(join(CRDS, file), 'utf8'))),
    openDefinition('rke-machine-config.cattle.io', 'VmwarevsphereConfig'),
    openDefinition('rke.cattle.io', 'RKEControlPlane'),
  ];
  await real.send('POST', '/api/v1/namespaces', { metadata: { name: 'fleet-default' } });
  for (const definition of definitions) await real.send('POST', DEFINITIONS, definition);
  for (const { spec } of definitions)
    await eventually(() => real.client.get(`/apis/${spec.group}/${spec.versions[0].name}/${spec.names.plural}`));
  return real;
}

function folderOf({ apiVersion, kind, metadata }) {
  return `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}/namespaces/${metadata.namespace}/${kind.toLowerCase()}s`;
}

/** Stores one of the simulator's objects, status and all, refusing any unknown field. Returns what was stored. */
export async function mirror(real, object) {
  const { name, namespace, labels, annotations } = object.metadata;
  const folder = folderOf(object);
  const body = { ...object, metadata: { name, namespace, labels, annotations } };
  await real.send('DELETE', `${folder}/${name}`);
  const { metadata } = await real.send('POST', `${folder}?fieldValidation=Strict`, body);
  if (object.status) await real.send('PUT', `${folder}/${name}/status?fieldValidation=Strict`, { ...body, metadata });
  return real.client.get(`${folder}/${name}`);
}

/**
 * From now on keeps each of the client's writes to the management cluster, with the object before and after.
 * `interfere` plays another writer, between the client's read and its write.
 */
export function tapWrites(world, interfere = (_request) => {}) {
  const tapped = [];
  const { rancher } = world.sim;
  world.sim.fault = (request, serve) => {
    if (request.method === 'GET' || !request.path.startsWith(PROXY)) return serve();
    interfere(request);
    const path = request.path.slice(PROXY.length);
    const headers = { authorization: request.headers.authorization };
    const read = () => JSON.parse(rancher.handle({ ...request, method: 'GET', headers }).body);
    const secret = rancher.store.get('secrets', 'fleet-default', path.split('/secrets/')[1] ?? '');
    const current = () => (request.method === 'POST' ? undefined : secret ? structuredClone(secret) : read());
    const before = current();
    const answer = serve();
    tapped.push({ ...request, path, before, status: answer.status, answer: answer.body, after: current() });
    return answer;
  };
  return tapped;
}

const contentOf = ({ metadata, status: _status, ...rest }) => ({
  ...rest,
  labels: { ...metadata.labels },
  annotations: { ...metadata.annotations },
});

/** Sends each tapped write to the real server, against the same object, and expects the same answer and result. */
export async function replay(real, tapped) {
  for (const { method, path, headers, body, before, status, answer, after } of tapped.filter(
    (one) => one.status !== 404,
  )) {
    const stored = before && (await mirror(real, before));
    const sent = before
      ? body.replaceAll(`"${before.metadata.resourceVersion}"`, `"${stored.metadata.resourceVersion}"`)
      : body;
    const { accept, 'content-type': type } = headers;
    const got = await real.client.request(method, `${path}?fieldValidation=Strict`, JSON.parse(sent), {
      accept,
      'content-type': type,
    });
    const reason = (text) => (status === 422 ? JSON.parse(text).message : JSON.parse(text).reason);
    expect({ path, body, status: got.status, reason: reason(got.body) }).toEqual({
      path,
      body,
      status,
      reason: reason(answer),
    });
    if (!after) continue;
    const result = await real.client.get(path);
    // The real server fills in defaults, so both results pass through it.
    expect(contentOf(result)).toEqual(contentOf(await mirror(real, after)));
  }
}
