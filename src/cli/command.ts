import { type Command, Option } from 'commander';

/** Adds a command whose help ends with examples, each a whole command line. */
export function addPlainCommand(parent: Command, usage: string, description: string, examples: string[]): Command {
  return parent
    .command(usage)
    .description(description)
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`);
}

/** Adds a command that calls the API: it has examples in its help, and takes --json. */
export const addCommand = (parent: Command, usage: string, description: string, examples: string[]): Command =>
  addPlainCommand(parent, usage, description, examples).option('--json', "print the API's answer and nothing else");

/** Collects the values of an option that may be repeated. */
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const formatOption = (description: string): Option =>
  new Option('--format <format>', description).choices(['text', 'markdown']).conflicts('json');
