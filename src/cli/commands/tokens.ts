import { type Command, Option } from 'commander';
import { ROLES } from '../../contract/caller.js';
import type { NewToken, Token } from '../../contract/token.js';
import { Client, itemPath } from '../client.js';
import { addCommand, addPlainCommand, collect } from '../command.js';
import { type JsonOption, show, table, tell } from '../output.js';

interface CreateOptions extends JsonOption {
  role: string;
  cluster?: string[];
  expiresIn?: string;
}

const renderTokens = (tokens: Token[]): string[] =>
  tokens.length === 0
    ? ['There are no named tokens. Make one with "drover tokens create NAME --role viewer".']
    : table(
        ['NAME', 'ROLE', 'CLUSTERS', 'STATUS', 'EXPIRES', 'CREATED BY'],
        tokens.map(({ name, role, clusters, status, expiresAt, createdBy }) => [
          name,
          role,
          clusters?.join(', ') ?? 'all',
          status,
          expiresAt ?? 'never',
          createdBy.name,
        ]),
      );

async function create(name: string, { json, role, cluster, expiresIn }: CreateOptions): Promise<void> {
  const made = await new Client().send<NewToken>('POST', '/v1/tokens', { name, role, clusters: cluster, expiresIn });
  if (!json) tell(`Made the ${role} token ${name}. Keep it now: Drover stores only its hash.`);
  show({ json }, made, ({ token }) => [token]);
}

export function addTokenCommands(program: Command): void {
  const tokens = addPlainCommand(program, 'tokens', 'Make, list and revoke named tokens', ['drover tokens list']);
  addCommand(tokens, 'create', 'Make a token, and show it once', [
    'drover tokens create prometheus --role viewer',
    'drover tokens create ci --role operator --cluster "staging-*" --expires-in 90d',
  ])
    .description(
      'Makes a token, and prints it this once, since Drover stores only its hash. Managing tokens needs an admin with no cluster limit.',
    )
    .argument(
      '<name>',
      'the name that the record shows for everything that the token does. That of a revoked or expired token can be used again',
    )
    .addOption(
      new Option(
        '--role <role>',
        'a viewer reads and plans. An operator also submits, steers and approves work, saves schedules and declares freezes. An admin also manages tokens and windows, lifts freezes, overrides the calendar, hands clusters back and verifies the record',
      )
        .choices(ROLES)
        .makeOptionMandatory(),
    )
    .option(
      '--cluster <pattern>',
      'limit it to the clusters that match; may be repeated, and a leading "!" leaves out. Such a token cannot manage tokens, verify the record or read metrics (default: every cluster)',
      collect,
    )
    .option(
      '--expires-in <duration>',
      'how long it lasts, such as 90d, and at most 366d (default: until it is revoked)',
    )
    .action(create);
  addCommand(tokens, 'list', 'List the tokens', ['drover tokens list']).action(async (options: JsonOption) =>
    show(options, await new Client().all<Token>('/v1/tokens'), ({ items }) => renderTokens(items)),
  );
  addCommand(tokens, 'revoke', 'Revoke a token, at once', ['drover tokens revoke ci'])
    .description(
      'Revokes a token, from the next request on. Upgrades and campaigns that it started go on, so abort them separately. Its schedules start nothing more.',
    )
    .argument('<name>', 'the name of the token')
    .action(async (name: string, options: JsonOption) =>
      show(options, await new Client().send<Token>('DELETE', itemPath('tokens', name)), () => [`Revoked ${name}.`]),
    );
}
