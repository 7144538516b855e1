import type { Argument, Command, Option } from 'commander';
import { examplesOf } from '../cli/command.js';
import { EXIT_STATUSES } from '../cli/failure.js';
import { program } from '../cli/program.js';
import { CLI_VARIABLES } from '../cli/variables.js';
import { code, described, either, linkTo, page, table, variableTable } from './markdown.js';

const nameOf = (command: Command): string => (command.parent ? `${nameOf(command.parent)} ` : '') + command.name();

const withSubcommands = (command: Command): Command[] => [command, ...command.commands.flatMap(withSubcommands)];

/** Help is plain text. This marks its quoted words, options and constants as code. */
const marked = (help: string): string =>
  help.replace(
    /"([^"]+)"|(?<![\w-])--[a-z][a-z-]+|\b[A-Z]+(?:_[A-Z]+)+\b|\bFROZEN\b|~\/[\w./]+/g,
    (whole, quoted?: string) => code(quoted ?? whole),
  );

const termOf = (argument: Argument): string => {
  const name = argument.name() + (argument.variadic ? '...' : '');
  return argument.required ? `<${name}>` : `[${name}]`;
};

function rowOf(command: Command, term: string, input: Argument | Option, isRequired: boolean): string[] {
  const help = described(`${nameOf(command)} ${term}`, input.description);
  const [, text = help, stated = ''] = /^(.*) \(default: (.*)\)$/s.exec(help) ?? [];
  const choices = input.argChoices ? ` One of ${either(input.argChoices.map(code))}.` : '';
  const fallback = input.defaultValue === undefined ? stated : String(input.defaultValue);
  return [
    code(term),
    isRequired ? 'required' : /^[\w.]+$/.test(fallback) && fallback !== 'now' ? code(fallback) : marked(fallback),
    `${marked(text.charAt(0).toUpperCase() + text.slice(1))}.${choices}`,
  ];
}

const commandTable = (commands: readonly Command[], heading = 'Command'): string =>
  table(
    [heading, 'Does'],
    commands.map((command) => [
      linkTo(nameOf(command), code(nameOf(command))),
      marked(described(nameOf(command), command.summary())),
    ]),
  );

function section(command: Command): string[] {
  const name = nameOf(command);
  const { commands, options, registeredArguments } = command;
  const usage = [
    name,
    ...(commands.length > 0 ? ['[command]'] : []),
    ...registeredArguments.map(termOf),
    ...options.filter(({ mandatory }) => mandatory).map(({ flags }) => flags.replace(/^-\w, /, '')),
    ...(options.length > 0 ? ['[options]'] : []),
  ];
  return [
    `## ${name}`,
    marked(described(name, command.description())),
    `\`\`\`text\n${usage.join(' ')}\n\`\`\``,
    commandTable(commands),
    table(
      [registeredArguments.length > 0 ? 'Argument or option' : 'Option', 'Default', 'Meaning'],
      [
        ...registeredArguments.map((argument) => rowOf(command, termOf(argument), argument, argument.required)),
        ...options.map((option) => rowOf(command, option.flags, option, option.mandatory)),
      ],
    ),
    `\`\`\`sh\n${described(`The example of ${name}`, examplesOf(command).join('\n'))}\n\`\`\``,
  ];
}

export function cliPage(): string {
  const groups = new Set(program.commands.map((command) => command.helpGroup()));
  return page('The command line', 'src/cli', [
    '`drover` plans, starts, follows and steers upgrades through the HTTP API, and runs the service. ' +
      '`drover COMMAND --help` prints the same as this page, and `drover --version` the version. ' +
      'An option whose value ends in `...` takes several values, and may be repeated.',
    ...[...groups].map((group) =>
      commandTable(
        program.commands.filter((command) => command.helpGroup() === group),
        group.replace(/:$/, ''),
      ),
    ),
    '## Environment variables',
    variableTable(CLI_VARIABLES),
    '`drover serve` and `drover rebuild` read [those of the service](config.md#environment-variables).',
    '## JSON output',
    "With `--json`, standard output holds one JSON value: [the API's answer](routes.md), or a list of answers for a directory, several documents or `--prune`. " +
      'After an error it holds an object with a [`code`](codes.md) and a `detail`. Progress and errors always go to standard error.',
    '## Exit status',
    table(['Status', 'Meaning'], EXIT_STATUSES),
    ...program.commands.flatMap(withSubcommands).flatMap(section),
  ]);
}
