import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import type { Command } from 'commander';
import { messageOf } from '../../contract/errors.js';
import type { Plan } from '../../contract/plan.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { Client } from '../client.js';
import { EXIT, refusedInput } from '../failure.js';
import { type JsonOption, show } from '../output.js';
import { renderPlan, renderUpgrade } from '../render.js';
import { watch } from '../watch.js';

interface Options extends JsonOption {
  file: string;
  wait?: boolean;
  dryRun?: boolean;
  kubeVersion?: string;
  patch?: boolean;
  pool?: string[];
  accept?: string[];
  window?: string;
  ticket?: string;
  reason?: string;
  supersedes?: string;
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

async function readIntents(file: string): Promise<unknown[]> {
  const { readDocuments } = await import('../../contract/documents.js');
  const bytes = await (file === '-' ? buffer(process.stdin) : readFile(file)).catch((error: unknown) =>
    Promise.reject(refusedInput(messageOf(error))),
  );
  return readDocuments(bytes, file).map(({ value }) => value);
}

async function plan(intent: unknown, options: Options): Promise<void> {
  const answer = await new Client().send<Plan>('POST', '/v1/plans', intent);
  show(options, answer, renderPlan);
  if (answer.findings.some(({ severity }) => severity === 'blocker')) process.exitCode = EXIT.refused;
}

async function submit(intent: unknown, options: Options): Promise<void> {
  const client = new Client();
  const upgrade = await client.send<Upgrade>('POST', '/v1/upgrades', intent);
  show(options, options.wait ? await watch(client, upgrade.id) : upgrade, renderUpgrade);
}

export function addIntentCommands(program: Command): void {
  const add = (name: string, description: string): Command =>
    program.command(name).description(description).option('--json', "print the API's answer");
  add('plan', 'Show what a file would do')
    .requiredOption('-f, --file <file>', 'YAML or JSON; - reads standard input')
    .action(async (options: Options) => {
      for (const intent of await readIntents(options.file)) await plan(intent, options);
    });
  add('apply', 'Submit the documents of a file')
    .requiredOption('-f, --file <file>', 'YAML or JSON; - reads standard input')
    .option('--wait', 'follow the upgrade to its end')
    .action(async (options: Options) => {
      for (const intent of await readIntents(options.file)) await submit(intent, options);
    });
  add('upgrade <cluster>', 'Upgrade one cluster')
    .option('--kube-version <version>', 'the version to run')
    .option('--patch', 'bring every node to its newest patch')
    .option('--pool <name>', 'only this pool; may be repeated', collect)
    .option('--accept <code>', 'accept this risk; may be repeated', collect)
    .option('--window <name>', 'start nodes only inside this window')
    .option('--ticket <ticket>', 'the change ticket')
    .option('--reason <text>', 'why')
    .option('--supersedes <id>', 'take the place of this upgrade')
    .option('--dry-run', 'only show the plan')
    .option('--yes', 'do not ask')
    .option('--wait', 'follow the upgrade to its end')
    .action(async (cluster: string, options: Options) => {
      const { kubeVersion, patch, pool, accept, window, ticket, reason, supersedes } = options;
      if (!kubeVersion === !patch) throw refusedInput('Give one of --kube-version and --patch.');
      const change = patch ? { type: 'patch' } : { type: 'kubernetes-version', version: kubeVersion };
      await (options.dryRun ? plan : submit)(
        { cluster, change, pools: pool, accept, window, ticket, reason, supersedes },
        options,
      );
    });
}
