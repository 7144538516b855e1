import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { KubernetesClient } from '../../src/kubernetes/client.js';
import { createNetworkTransport } from '../../src/platform/network-transport.js';
import { eventually, findProgram, freePort } from './processes.js';

export const KUBERNETES_PROGRAMS = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'openssl'];
const CONTROLLERS = 'disruption,replicaset,deployment,daemonset,statefulset,job';
const MERGE = { 'content-type': 'application/merge-patch+json' };

/** Starts a real API server on loopback, reached with a client certificate, as with IBM's admin kubeconfig. */
export async function startKubernetes(scope, { controllers = CONTROLLERS, programs = {} } = {}) {
  const dir = scope.directory();
  const [etcdPort, peerPort, port] = [await freePort(), await freePort(), await freePort()];
  const [cert, key] = [join(dir, 'cert.pem'), join(dir, 'key.pem')];
  const subject = ['-subj', '/O=system:masters/CN=admin', '-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync(
    'openssl',
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-days', '2', '-keyout', key, '-out', cert, ...subject],
    { stdio: 'ignore' },
  );
  const [etcd, peer, server] = [
    `http://127.0.0.1:${etcdPort}`,
    `http://127.0.0.1:${peerPort}`,
    `https://127.0.0.1:${port}`,
  ];
  const run = (program, flags) =>
    scope.spawn(
      programs[program] ?? findProgram(program),
      Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
      { env: {} },
    );
  run('etcd', {
    'data-dir': join(dir, 'etcd'),
    'listen-client-urls': etcd,
    'advertise-client-urls': etcd,
    'listen-peer-urls': peer,
    'unsafe-no-fsync': true,
  });
  run('kube-apiserver', {
    'etcd-servers': etcd,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'secure-port': port,
    'endpoint-reconciler-type': 'none',
    'disable-admission-plugins': 'ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection',
    'authorization-mode': 'RBAC',
    'tls-cert-file': cert,
    'tls-private-key-file': key,
    'client-ca-file': cert,
    'service-account-key-file': key,
    'service-account-signing-key-file': key,
    'service-account-issuer': server,
    'service-cluster-ip-range': '10.96.0.0/24',
  });
  const tls = { ca: readFileSync(cert, 'utf8'), cert: readFileSync(cert, 'utf8'), key: readFileSync(key, 'utf8') };
  const base64 = (text) => Buffer.from(text).toString('base64');
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'real', cluster: { server, 'certificate-authority-data': base64(tls.ca) } }],
    users: [
      { name: 'admin', user: { 'client-certificate-data': base64(tls.cert), 'client-key-data': base64(tls.key) } },
    ],
    contexts: [{ name: 'real', context: { cluster: 'real', user: 'admin' } }],
  };
  const kubeconfigFile = join(dir, 'kubeconfig');
  writeFileSync(kubeconfigFile, JSON.stringify({ ...kubeconfig, 'current-context': 'real' }));
  const client = new KubernetesClient(createNetworkTransport(), { server, tls });
  await eventually(() => client.get('/api/v1/namespaces/default'));
  if (controllers)
    run('kube-controller-manager', {
      kubeconfig: kubeconfigFile,
      controllers,
      'leader-elect': false,
      'secure-port': 0,
      'kube-api-qps': 1000,
      'kube-api-burst': 1000,
    });

  const send = async (method, path, body, headers = method === 'PATCH' ? MERGE : {}) => {
    const answer = await client.request(method, path, body, headers);
    if (answer.status >= 300 && answer.status !== 404) throw new Error(`${method} ${path}: ${answer.body}`);
    return JSON.parse(answer.body);
  };
  /** Gives the objects whole, where the client keeps only the fields that Drover reads. */
  const list = async (path) => (await send('GET', path)).items;
  return { client, send, list, server, etcd, tls, kubeconfig, kubeconfigFile };
}

export function startScheduler(scope, { kubeconfigFile }) {
  const flags = ['--leader-elect=false', '--secure-port=0', '--kube-api-qps=1000', '--kube-api-burst=1000'];
  scope.spawn(findProgram('kube-scheduler'), [`--kubeconfig=${kubeconfigFile}`, ...flags], { env: {} });
}

export const addBudget = ({ send }, name, app, budget) =>
  send('POST', '/apis/policy/v1/namespaces/default/poddisruptionbudgets', {
    metadata: { name },
    spec: { ...budget, selector: { matchLabels: { app } } },
  });

/** `metadata` and `spec` are added to the pod template. */
export const templateOf = (name, { metadata, spec } = {}) => ({
  metadata: { labels: { app: name }, ...metadata },
  spec: { containers: [{ name, image: name }], ...spec },
});

/** `kind` is a plural of `apps/v1`, and `fields` are added to that object's spec. */
export async function deploy(real, name, replicas, budget, { kind = 'deployments', metadata, spec, ...fields } = {}) {
  const selector = { matchLabels: { app: name } };
  await real.send('POST', `/apis/apps/v1/namespaces/default/${kind}`, {
    metadata: { name },
    spec: { replicas, selector, template: templateOf(name, { metadata, spec }), ...fields },
  });
  if (budget) await addBudget(real, name, name, budget);
}

/** Removes the workloads and the Nodes, so that the next test can use the same server. */
export async function clear({ client, send }) {
  await eventually(async () => {
    for (const path of [
      'apps/v1/namespaces/default/deployments',
      'apps/v1/namespaces/default/replicasets',
      'apps/v1/namespaces/default/daemonsets',
      'apps/v1/namespaces/default/statefulsets',
      'batch/v1/namespaces/default/jobs?propagationPolicy=Background',
      'autoscaling/v2/namespaces/default/horizontalpodautoscalers',
      'policy/v1/namespaces/default/poddisruptionbudgets',
      'storage.k8s.io/v1/volumeattachments',
    ])
      await send('DELETE', `/apis/${path}`);
    await send('DELETE', '/api/v1/namespaces/default/persistentvolumeclaims');
    await send('DELETE', '/api/v1/persistentvolumes');
    await send('DELETE', '/api/v1/namespaces/default/pods?gracePeriodSeconds=0');
    await send('DELETE', '/api/v1/nodes');
    const pods = await client.pods();
    for (const { metadata } of pods)
      await send('PATCH', `/api/v1/namespaces/default/pods/${metadata.name}`, { metadata: { finalizers: null } });
    return pods.length === 0;
  });
}

/** Plays the kubelets, and the scheduler unless the real one runs. The image `crashing` never becomes Ready. */
export function playKubelets(
  scope,
  { client, send },
  { startMs = 0, schedules = true, alsoEachRound = async () => {} } = {},
) {
  const firstSeen = new Map();
  const round = async () => {
    await alsoEachRound();
    const [nodes, pods] = await Promise.all([client.nodes(), client.pods()]);
    const hosts = nodes
      .filter((node) => !node.spec.unschedulable && node.status.conditions?.[0]?.status === 'True')
      .map((node) => node.metadata.name);
    const load = (host) => pods.filter(({ spec }) => spec.nodeName === host).length;
    for (const { metadata, spec, status } of pods) {
      const path = `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;
      if (!firstSeen.has(metadata.uid)) firstSeen.set(metadata.uid, Date.now());
      if (metadata.deletionTimestamp) await send('DELETE', `${path}?gracePeriodSeconds=0`);
      else if (schedules && !spec.nodeName && hosts.length > 0) {
        spec.nodeName = hosts.sort((a, b) => load(a) - load(b))[0];
        await send('POST', `${path}/binding`, { metadata: { name: metadata.name }, target: { name: spec.nodeName } });
      } else if (spec.nodeName && status.phase !== 'Running' && Date.now() - firstSeen.get(metadata.uid) >= startMs) {
        const ready = spec.containers[0].image === 'crashing' ? 'False' : 'True';
        await send('PATCH', `${path}/status`, {
          status: { phase: 'Running', conditions: [{ type: 'Ready', status: ready }] },
        });
      }
    }
  };
  let playing = true;
  const done = (async () => {
    // A round that loses a race with the client is simply played again.
    while (playing)
      await round()
        .catch(() => {})
        .then(() => setTimeout(30));
  })();
  scope.defer(() => ((playing = false), done));
}
