import type { Command } from 'commander';
import type { Cluster, ClusterRef, HoldAnswer, Undone } from '../../contract/cluster.js';
import { describeUndone, MEND_UNDONE } from '../../contract/describe-undone.js';
import type { SourceChange } from '../../contract/plan.js';
import { hasEnded } from '../../contract/status.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { Client, itemPath } from '../client.js';
import { ABOUT_CLUSTER, addCommand, formatOption } from '../command.js';
import { EXIT, refusedInput } from '../failure.js';
import { indent, paragraphs, show } from '../output.js';
import { renderHolds, renderSourceChanges } from '../render-parts.js';
import { headline, renderWait } from '../render.js';
import type { TerraformFlags } from '../run/terraform.js';
import { startsMuchLater } from '../under-way.js';
import { steers } from './steering.js';

interface Check {
  cluster: ClusterRef;
  clear: boolean;
  /** These are the upgrades that have not ended. */
  upgrades: Upgrade[];
  holds: HoldAnswer[];
  sourceChanges: SourceChange[];
  /** These leave it clear, since the next apply may be the one that mends them. */
  undone: Undone[];
}

/** Finds the newest value of each attribute that an upgrade has changed. */
function sourceChangesOf(newestFirst: Upgrade[]): SourceChange[] {
  const changes = newestFirst
    .filter(({ status }) => status === 'succeeded' || status === 'partial')
    .toReversed()
    .flatMap(({ sourceChanges }) => sourceChanges);
  return [...new Map(changes.map((change) => [`${change.resource}\n${change.attribute}`, change])).values()];
}

async function check(client: Client, ref: string): Promise<Check> {
  const path = itemPath('clusters', ref);
  // In this order, an upgrade that ends between the two requests is seen either as under way or by its holds.
  const { items } = await client.all<Upgrade>('/v1/upgrades', { cluster: ref.trim() });
  const { id, name, provider, connection, holds, undone } = await client.get<Cluster>(path);
  const upgrades = items.filter(({ status }) => !hasEnded(status));
  const clear = holds.length === 0 && upgrades.every(startsMuchLater);
  return {
    cluster: { id, name, provider, connection },
    clear,
    upgrades,
    holds,
    sourceChanges: sourceChangesOf(items),
    undone,
  };
}

function verdict({ cluster: { name }, clear, upgrades, undone }: Check): string {
  if (clear && undone.length > 0)
    return `Undone: ${name} has no roll under way and no hold, but has lost what Drover set. ${MEND_UNDONE}`;
  if (clear) return `Clear: ${name} has no roll under way and no hold.`;
  return upgrades.every(startsMuchLater)
    ? `Not clear: ${name} has holds. Finish the change with a new upgrade, revert it, or run "drover hand-back ${name}".`
    : `Not clear: an upgrade of ${name} is under way or may start at any moment. Let it end before you run Terraform.`;
}

const renderCheck = (result: Check): string[] =>
  paragraphs(
    result.upgrades.flatMap((upgrade) => [headline(upgrade), ...indent(renderWait(upgrade))]),
    renderHolds(result.holds),
    renderSourceChanges('Drover has changed these, so your Terraform should match:', result.sourceChanges),
    result.undone.map(describeUndone),
    [verdict(result)],
  );

function onlyPlan(file: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw refusedInput('Give --terraform once, and run the check again for each plan.');
  return file;
}

async function runCheck(ref: string | undefined, options: TerraformFlags & { terraform?: string }): Promise<void> {
  const { terraform, offline, accept, format } = options;
  if (ref === undefined && terraform !== undefined)
    return (await import('../run/terraform.js')).checkTerraform(terraform, options);
  if (ref === undefined || terraform !== undefined)
    throw refusedInput('Give either a cluster or --terraform FILE. A plan names its own clusters.');
  if (offline || accept || format === 'markdown')
    throw refusedInput('--offline, --accept and --format markdown go only with --terraform.');
  const result = await check(new Client(), ref);
  show(options, result, renderCheck);
  if (!result.clear) process.exitCode = EXIT.unsuccessful;
}

export function addCheckCommands(program: Command): void {
  addCommand(program, 'check', 'Exit with 3 if Terraform must not apply now', [
    'drover check --terraform plan.json && terraform apply plan.out',
    'terraform show -json plan.out | drover check --terraform - --offline',
    'drover check prod-eu && terraform apply',
    'drover check prod-eu --json | jq .sourceChanges',
  ])
    .description(
      'With --terraform, it exits with 3 if that plan would delete or roll nodes, or undo an upgrade. With a cluster, it exits with 3 if the cluster has a hold or an upgrade that has not ended. An upgrade that has not begun does not count while its notBefore, a window or a freeze keeps it back for over two hours.',
    )
    .argument('[cluster]', 'the cluster to ask about, in place of --terraform')
    .option(
      '--terraform <file>',
      'check this output of "terraform show -json". "-" reads standard input, so that no file holds the plan\'s secrets',
      onlyPlan,
    )
    .option(
      '--offline',
      'with --terraform: ask no server, and need no token. Without it, a server that cannot be reached is an error',
    )
    .option('--accept <code...>', 'with --terraform: treat the blockers with these codes as warnings')
    .addOption(
      formatOption(
        'with --terraform: how to print the findings; markdown suits a pull-request comment (default: text)',
      ),
    )
    .action(runCheck);
  const handBack = addCommand(program, 'hand-back', 'Lift what ended upgrades left in place on a cluster', [
    'drover hand-back prod-eu --reason "Finishing in Rancher" --wait',
  ])
    .description(
      "Lifts the holds that ended upgrades left on a cluster, such as a paused Rancher pool or spare workers. Rancher then finishes any half-done change without Drover's checks. It needs an admin, and obeys neither windows nor freezes.",
    )
    .argument('<cluster>', ABOUT_CLUSTER);
  steers(handBack, (ref) => `${itemPath('clusters', ref)}/hand-back`).option(
    '--wait',
    'wait until the holds are lifted',
  );
}
