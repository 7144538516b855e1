import type { Cluster } from '../../contract/cluster.js';
import { suggest } from '../../contract/nearest.js';
import { hasEnded } from '../../contract/status.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { type ClusterName, CODES, type Review } from '../../terraform/effect.js';
import { type ClusterFacts, findingsOf, reviewPlan } from '../../terraform/findings.js';
import { LARGEST_PLAN_BYTES, readPlan } from '../../terraform/plan-file.js';
import { Client, itemPath } from '../client.js';
import { ApiError, EXIT, refusedInput } from '../failure.js';
import { readBytes, sourceOf } from '../input.js';
import { printComment } from '../markdown.js';
import { type FormatOption, print, printJson, tell } from '../output.js';
import { blockersOf } from '../render.js';
import { renderTerraformCheck, type TerraformCheck, terraformCheckAsMarkdown } from '../terraform-view.js';
import { startsMuchLater } from '../under-way.js';

export interface TerraformFlags extends FormatOption {
  offline?: boolean;
  accept?: string[];
}

/** The check can only read, so nothing of the plan is sent but the ids and names of its clusters. */
type Server = Pick<Client, 'get' | 'all'>;

const OFFLINE = 'No server was asked, so rolls under way and what Drover has changed were not checked.';

async function find(server: Server, { id, name, providers }: ClusterName): Promise<Cluster | undefined> {
  for (const ref of id ? [id, name] : [name]) {
    const cluster = await server.get<Cluster>(itemPath('clusters', ref)).catch((error: unknown) => {
      if (!(error instanceof ApiError)) throw error;
      if (error.problem.code === 'UNKNOWN_CLUSTER') return undefined;
      // Exit status 2 would say that the file is at fault.
      throw new Error(`Cannot check cluster ${name}: ${error.message}`, { cause: error });
    });
    if (cluster && providers.includes(cluster.provider)) return cluster;
  }
  return undefined;
}

async function factsOf(server: Server, given: ClusterName): Promise<ClusterFacts | undefined> {
  const found = await find(server, given);
  if (!found) return undefined;
  const ref = `${found.connection}:${found.id}`;
  // In this order, an upgrade that ends between the two requests is seen either as under way or by its holds.
  const { items: upgrades } = await server.all<Upgrade>('/v1/upgrades', { cluster: ref });
  const cluster = await server.get<Cluster>(itemPath('clusters', ref));
  return { cluster, upgrades, underWay: upgrades.filter((one) => !hasEnded(one.status) && !startsMuchLater(one)) };
}

export async function checkReviews(reviews: Review[], server?: Server, accept?: string[]): Promise<TerraformCheck> {
  const facts = new Map<string, ClusterFacts | undefined>();
  const notes = server ? [] : [OFFLINE];
  if (server) {
    // A wrong address or token must fail also when the plan touches no cluster.
    await server.get('/v1/upgrades', { limit: '1' });
    for (const cluster of reviews.flatMap((review) => review.cluster ?? [])) {
      const key = JSON.stringify(cluster);
      if (facts.has(key)) continue;
      facts.set(key, await factsOf(server, cluster));
      if (!facts.get(key)) notes.push(`Drover shows this token no cluster ${cluster.name}, so only the plan was read.`);
    }
  }
  const findings = findingsOf(reviews, (cluster) => facts.get(JSON.stringify(cluster)), accept);
  return { clear: blockersOf(findings).length === 0, findings, notes };
}

export async function checkTerraform(file: string, { offline, accept, json, format }: TerraformFlags): Promise<void> {
  const codes: readonly string[] = CODES;
  const wrong = accept?.find((code) => !codes.includes(code));
  if (wrong !== undefined) throw refusedInput(`"${wrong}" is not a code of this check. ${suggest(wrong, [...codes])}`);
  const reviews = reviewPlan(readPlan(await readBytes(file, LARGEST_PLAN_BYTES), sourceOf(file)));
  const check = await checkReviews(reviews, offline ? undefined : new Client(), accept);
  const { clear, findings, notes } = check;
  if (json) {
    printJson({ clear, findings });
    if (!offline) tell(...notes);
  } else if (format === 'markdown') printComment(terraformCheckAsMarkdown(check));
  else print(...renderTerraformCheck(check));
  if (!clear) process.exitCode = EXIT.unsuccessful;
}
