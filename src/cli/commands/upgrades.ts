import type { Command } from 'commander';
import type { StoredEvent } from '../../contract/event.js';
import type { Page } from '../../contract/page.js';
import { COMMANDS } from '../../contract/status.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { Client } from '../client.js';
import { type JsonOption, show, table } from '../output.js';
import { headline, renderUpgrade } from '../render.js';
import { watch } from '../watch.js';

const pathOf = (id: string): string => `/v1/upgrades/${encodeURIComponent(id)}`;

export function addUpgradeCommands(program: Command): void {
  const add = (name: string, description: string): Command =>
    program.command(name).description(description).option('--json', "print the API's answer");
  add('list', 'List upgrades, newest first')
    .option('--cluster <name>')
    .option('--status <status>')
    .option('--ticket <ticket>')
    .action(async ({ json, ...filter }: JsonOption) =>
      show({ json }, await new Client().get<Page<Upgrade>>('/v1/upgrades', filter), ({ items }) =>
        table(
          ['ID', 'CLUSTER', 'CHANGE', 'STATUS'],
          items.map(({ id, cluster, summary, status }) => [id, cluster.name, summary, status]),
        ),
      ),
    );
  add('status <id>', 'Show an upgrade').action(async (id: string, options: JsonOption) =>
    show(options, await new Client().get<Upgrade>(pathOf(id)), renderUpgrade),
  );
  add('watch <id>', 'Follow an upgrade to its end').action(async (id: string, options: JsonOption) =>
    show(options, await watch(new Client(), id), renderUpgrade),
  );
  add('events <id>', "List an upgrade's events").action(async (id: string, options: JsonOption) =>
    show(options, await new Client().all<StoredEvent>(`${pathOf(id)}/events`), ({ items }) =>
      table(
        ['#', 'AT', 'EVENT', 'BY'],
        items.map(({ sequence, at, type, actor }) => [String(sequence), at, type, actor.name]),
      ),
    ),
  );
  for (const name of [...COMMANDS, 'revert']) {
    const command = add(`${name} <id>`, `Tell an upgrade to ${name}`).option('--reason <text>', 'why');
    if (name === 'skip') command.option('--node <name>', 'the node to leave as it is');
    command.action(async (id: string, { json, ...body }: JsonOption) =>
      show({ json }, await new Client().send<Upgrade>('POST', `${pathOf(id)}/${name}`, body), (upgrade) => [
        headline(upgrade),
      ]),
    );
  }
}
