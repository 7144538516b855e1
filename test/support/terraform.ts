import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { findingsOf, reviewPlan } from '../../src/terraform/findings.js';
import { readPlan } from '../../src/terraform/plan-file.js';

/** These plans are made by scripts/terraform-plans.js. */
export const PLANS = fileURLToPath(new URL('../fixtures/terraform/plans/', import.meta.url));
export const realPlan = (name) => JSON.parse(readFileSync(`${PLANS}${name}.json`, 'utf8'));

export const planOf = (...changes) => ({ format_version: '1.2', planned_values: {}, resource_changes: changes });

const resource = (type, name, before, edits, { actions = ['update'], ...rest } = {}) => ({
  address: `${type}.${name}`,
  mode: 'managed',
  type,
  name,
  change: { actions, before, after: edits && { ...before, ...edits }, after_unknown: {}, ...rest },
});

// IBM's resources are written from the schema of its provider.
const CLUSTER = {
  id: 'c0example',
  name: 'iks-vpc',
  kube_version: '1.33.12',
  update_all_workers: false,
  patch_version: null,
  retry_patch_version: null,
  wait_for_worker_update: true,
  operating_system: 'UBUNTU_24_64',
  tags: [],
};
const POOL = {
  cluster: 'iks-vpc',
  worker_pool_name: 'edge',
  worker_count: 1,
  flavor: 'bx2.4x16',
  operating_system: 'UBUNTU_24_64',
  orphan_on_delete: null,
  zones: [{ name: 'eu-de-1' }, { name: 'eu-de-2' }],
};

export const vpcCluster = (edits, before, change) =>
  resource('ibm_container_vpc_cluster', 'main', { ...CLUSTER, ...before }, edits, change);
export const classicCluster = (edits, before, change) =>
  resource('ibm_container_cluster', 'main', { ...CLUSTER, name: 'iks-classic', ...before }, edits, change);
export const vpcPool = (edits, before, change) =>
  resource('ibm_container_vpc_worker_pool', 'edge', { ...POOL, ...before }, edits, change);
export const classicPool = (edits, before, change) =>
  resource('ibm_container_worker_pool', 'edge', { ...POOL, cluster: 'iks-classic', ...before }, edits, change);

/** Takes a plan, or the name of a real one. */
export function reviewsOf(plan) {
  const text = JSON.stringify(typeof plan === 'string' ? realPlan(plan) : plan);
  return reviewPlan(readPlan(Buffer.from(text), 'plan.json'));
}

export const offline = (plan, accept) => findingsOf(reviewsOf(plan), () => undefined, accept);
