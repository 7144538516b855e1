import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from '../test/support/drover.js';
import { realPlan } from '../test/support/terraform.js';

const PLAN_BYTES = 50_000_000;

/** Times the built CLI on a plan in which every resource is a Rancher cluster that changes, or one of its configs. */
export async function benchTerraformPlan(scope) {
  const plan = realPlan('version');
  const one = JSON.stringify(plan.resource_changes);
  const clusters = Math.ceil(PLAN_BYTES / one.length);
  const copies = Array.from({ length: clusters }, (_, index) =>
    one.replaceAll('rke2-vsphere', `cluster-${1e4 + index}`),
  );
  const text = JSON.stringify({ ...plan, resource_changes: copies.flatMap((copy) => JSON.parse(copy)) });
  const file = join(scope.directory(), 'plan.json');
  writeFileSync(file, text);
  const start = performance.now();
  const { stdout } = await runCli(scope, ['check', '--terraform', file, '--offline', '--json']);
  const seconds = (performance.now() - start) / 1000;
  return { megabytes: text.length / 1e6, clusters, findings: JSON.parse(stdout).findings.length, seconds };
}
