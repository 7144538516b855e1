// Finds what is wrong with the YAML and the command lines that the docs show.
import { parseDocumentFile } from '../../src/cli/document-file.js';
import { program } from '../../src/cli/program.js';
import { readDocuments } from '../../src/contract/documents.js';
import { fields, optional } from '../../src/contract/fields.js';
import { validate } from '../../src/contract/validate.js';
import { SECTION_SCHEMAS } from '../../src/reference/config-sections.js';

const configSchema = fields(
  Object.fromEntries(Object.entries(SECTION_SCHEMAS).map(([section, schema]) => [section, optional(schema)])),
);

/** A block holds Kubernetes manifests, Drover's documents, or one config file. */
export function yamlFaults(text) {
  const bytes = Buffer.from(text);
  try {
    const values = readDocuments(bytes, 'yaml').map(({ value }) => value);
    if (values.some((value) => value.apiVersion))
      return values.every(({ apiVersion, kind, metadata }) => apiVersion && kind && metadata?.name)
        ? []
        : ['A manifest needs an apiVersion, a kind and a name.'];
    if (values.length === 1 && !values[0].kind && !(values[0].cluster && values[0].change))
      validate(configSchema, values[0]);
    else parseDocumentFile(bytes, 'yaml');
    return [];
  } catch (error) {
    return [error.message];
  }
}

const TOKEN =
  /(?:^|(?<=\s))#.*|\d?[<>]+(?:&\d| *[^\s;|&)]+)|\$\(|[;|&()\n]|(?:'[^']*'|"[^"]*"|\$(?!\()|[^\s;|&()<>'"$])+/g;
/** What may stand before a command: keywords, variables, and programs that run another. */
const PREFIX = /^(\w+=.*|if|then|else|do|while|until|!|time|exec|sudo|env|npx|node|-i)$/s;

/** Gives the words after `drover` of each command in a script. */
function droverCommands(script) {
  const commands = [[]];
  // A command that is substituted inside quotes is a command all the same.
  const text = script.replaceAll('\\\n', ' ').replace(/"(\$\([^"]*\))"/g, '$1');
  for (const token of text.match(TOKEN) ?? []) {
    if (/^(\$\(|[;|&()\n])$/.test(token)) commands.push([]);
    else if (!/^(#|\d?[<>])/.test(token)) commands.at(-1).push(token.replace(/(['"])(.*?)\1/gs, '$2'));
  }
  return commands.flatMap((words) => {
    const at = words.findIndex((word) => !PREFIX.test(word));
    return /^(drover|(.*\/)?bin\/drover\.js)$/.test(words[at] ?? '') ? [words.slice(at + 1)] : [];
  });
}

function faultsOf(command, words, name) {
  const [first, ...rest] = words;
  if (first === 'help' && command.commands.length > 0) return faultsOf(command, [...rest, '--help'], name);
  const named = command.commands.find((one) => one.name() === first);
  if (named) return faultsOf(named, rest, `${name} ${first}`);
  const fallback = command.commands.find((one) => one.name() === command._defaultCommandName);
  if (fallback) return faultsOf(fallback, words, name);
  if (command.commands.length > 0 && first?.startsWith('-') === false) return [`${name} has no command ${first}.`];

  const faults = [];
  const operands = [];
  for (let at = 0; at < words.length; at += 1) {
    const [flag, attached] = words[at].split('=');
    const option = command.options.find(({ short, long }) => flag === short || flag === long);
    if (!/^-./.test(flag)) operands.push(words[at]);
    else if (!option && flag !== '--help' && flag !== '-h') faults.push(`${name} has no option ${flag}.`);
    else if (option?.required) {
      const value = attached ?? words[(at += 1)];
      if (value !== undefined && option.argChoices?.includes(value) === false)
        faults.push(`${name} ${flag} does not take ${value}.`);
      while (option.variadic && /^(?!-.)./.test(words[at + 1] ?? '')) at += 1;
    }
  }
  const takes = command.registeredArguments;
  if (faults.length === 0 && operands.length > takes.length && !takes.at(-1)?.variadic)
    faults.push(`${name} does not take the argument ${operands.at(-1)}.`);
  return faults;
}

/** In a `console` block, only the lines after a prompt are commands. */
export function commandFaults(language, text) {
  const script = language === 'console' ? (text.match(/(?<=^\$ )(.*\\\n)*.*/gm) ?? []).join('\n') : text;
  return droverCommands(script).flatMap((words) => faultsOf(program, words, 'drover'));
}
