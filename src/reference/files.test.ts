import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { program } from '../cli/program.js';
import { CLI_VARIABLES } from '../cli/variables.js';
import { duration, fields, name, optional } from '../contract/fields.js';
import { intentSchema } from '../contract/intent.js';
import { rolloutOf } from '../contract/rollout.js';
import { secretRefSchema } from '../platform/config.js';
import { VARIABLES } from '../platform/variables.js';
import { cliPage } from './cli-page.js';
import { fieldOf, fieldTable, formsOf, shapeOf } from './fields.js';
import { generatedFiles } from './files.js';
import { splitDefault } from './markdown.js';

it.each(Object.entries(generatedFiles()))('has %s as "npm run docs" writes it', (path, text) => {
  expect(readFileSync(path, 'utf8')).toBe(text);
});

describe('a table of fields', () => {
  it('gives the type, bounds and default of each, and of those within', () => {
    const schema = fields({
      key: secretRefSchema.describe('A key.'),
      rules: optional(
        z.array(fields({ wait: optional(duration).describe('How long. Default: `5m`.') })).max(1000),
      ).describe('Rules | more.'),
      count: z.int().min(1).max(9).default(2).describe('How many.'),
    });
    expect(fieldTable(shapeOf(schema)).split('\n').slice(2)).toEqual([
      '| `key` | secret | required | A key. |',
      '| `rules` | list of objects (up to 1,000) |  | Rules \\| more. |',
      '| `rules[].wait` | duration | `5m` | How long. |',
      '| `count` | integer (1 to 9) | `2` | How many. |',
    ]);
  });

  it('refuses a field with no description', () => {
    const schema = fields({ outer: fields({ inner: name }).describe('Has one.') });
    expect(() => fieldTable(shapeOf(schema))).toThrow('The field outer.inner has no description.');
  });
});

it('refuses an option with no description', () => {
  const [command] = program.commands;
  command.option('--bare');
  try {
    expect(cliPage).toThrow(`drover ${command.name()} --bare has no description.`);
  } finally {
    command.options.pop();
  }
});

it('states the defaults that a rollout has', () => {
  const [{ properties }] = formsOf(fieldOf(shapeOf(intentSchema), 'rollout'));
  const stated = Object.entries(properties).map(([field, { description }]) => {
    const value = splitDefault(description).fallback.replaceAll('`', '');
    return [field, /^\d+$/.test(value) ? Number(value) : value];
  });
  const intent = intentSchema.parse({ cluster: 'a', change: { type: 'patch' }, rollout: Object.fromEntries(stated) });
  expect(rolloutOf(intent)).toEqual(rolloutOf({}));
});

describe('the tables of environment variables', () => {
  const sourceOf = (isWanted) =>
    readdirSync('src', { recursive: true, encoding: 'utf8' })
      .filter((file) => file.endsWith('.ts') && isWanted(file))
      .filter((file) => !/^(simulator|web|reference|contract\/codes)\/|generated|\.test\.|variables\.ts/.test(file))
      .map((file) => readFileSync(`src/${file}`, 'utf8'))
      .join('\n');
  const readDirectly = (source) => source.match(/(?<=\benv(\.|\[')?)(?<=[.'])[A-Z][A-Z_]+/g);
  const service = sourceOf((file) => !file.startsWith('cli/'));
  const ofService = Object.values(VARIABLES).flatMap(Object.keys);

  // The compiler checks those that are read through `variable`.
  it('have every variable that the source reads directly', () => {
    expect(ofService).toEqual(expect.arrayContaining(readDirectly(service)));
    expect(Object.keys(CLI_VARIABLES)).toEqual(
      expect.arrayContaining(readDirectly(sourceOf((file) => file.startsWith('cli/')))),
    );
  });

  it('have no variable that the service never reads', () => {
    expect(ofService.filter((one) => !service.includes(`'${one}'`) && !service.includes(`env.${one}`))).toEqual([]);
  });
});
