import { type Command, type CommandOptions, Option } from 'commander';

const examplesByCommand = new WeakMap<Command, string[]>();

export const examplesOf = (command: Command): string[] => examplesByCommand.get(command) ?? [];

/**
 * Adds a command whose help ends with examples, each a whole command line. The summary stands in lists of commands,
 * and in the command's own help unless it is given a `description`.
 */
export function addPlainCommand(
  parent: Command,
  name: string,
  summary: string,
  examples: string[],
  options?: CommandOptions,
): Command {
  const command = parent
    .command(name, options)
    .summary(summary)
    .description(`${summary}.`)
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`);
  examplesByCommand.set(command, examples);
  return command;
}

/** Adds a command that calls the API: it has examples in its help, and takes --json. */
export const addCommand = (...given: Parameters<typeof addPlainCommand>): Command =>
  addPlainCommand(...given).option('--json', "print the API's answer and nothing else");

export const ABOUT_ID = 'the id of an upgrade, or its first 4 or more characters';
export const ABOUT_CLUSTER = 'the name or id of a cluster, or "connection:name" where two connections have that name';

/** Collects the values of an option that may be repeated. */
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const formatOption = (description: string): Option =>
  new Option('--format <format>', description).choices(['text', 'markdown']).conflicts('json');
