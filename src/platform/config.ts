import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { readDocuments } from '../contract/documents.js';
import { DroverError, messageOf } from '../contract/errors.js';
import { fields, name, text } from '../contract/fields.js';
import { validate } from '../contract/validate.js';
import { keepSecret } from './secrets.js';
import { badSetting, type Env } from './settings.js';

const SECTIONS = ['connections', 'policies', 'hooks', 'checks', 'silences', 'notifications', 'oidc'] as const;
export type Section = (typeof SECTIONS)[number];
const configSchema = fields(Object.fromEntries(SECTIONS.map((section) => [section, z.unknown().optional()])));

// Its messages quote nothing, since a secret may have been put here by mistake.
export const secretRefSchema = z.union([fields({ env: name }), fields({ file: text(4096) })], {
  error: 'Name the secret as { env: VARIABLE } or { file: /path }. The config file never holds one.',
});
export type SecretRef = z.output<typeof secretRefSchema>;

/** The optional config file. Each feature reads its own section with its own schema. */
export class Config {
  constructor(
    private readonly env: Env,
    private readonly content: Record<string, unknown> = {},
    private readonly file = 'The config',
    private readonly lineOf?: (pointer: string) => number,
  ) {}

  static read(env: Env, file: string | undefined): Config {
    if (!file) return new Config(env);
    try {
      const [first, second] = readDocuments(readFileSync(file), file);
      if (second) throw new Error('it holds more than one document');
      return new Config(
        env,
        validate(configSchema, first?.value ?? {}),
        file,
        first && ((pointer) => first.lineOf(pointer)),
      );
    } catch (error) {
      throw badSetting('--config', `${file} cannot be used: ${messageOf(error).replace(/\.$/, '')}`);
    }
  }

  section<Schema extends z.ZodType>(section: Section, schema: Schema): z.output<Schema> | undefined {
    const value = this.content[section];
    if (value === undefined || value === null) return undefined;
    try {
      return (validate(z.object({ [section]: schema }), { [section]: value }) as Record<string, z.output<Schema>>)[
        section
      ];
    } catch (error) {
      const pointer = error instanceof DroverError ? error.details.errors?.[0]?.pointer : undefined;
      const line = pointer && this.lineOf ? `:${this.lineOf(pointer)}` : '';
      throw new DroverError('invalid', 'BAD_SETTING', `${this.file}${line}: ${messageOf(error)}`);
    }
  }

  /** `field` says where in the file the reference stands. */
  secret(field: string, ref: SecretRef): string {
    let value: string | undefined;
    try {
      value = 'env' in ref ? this.env[ref.env]?.trim() : readFileSync(ref.file, 'utf8').trim();
    } catch (error) {
      throw badSetting(`${this.file}: ${field}`, `cannot be read: ${messageOf(error)}`);
    }
    if (!value)
      throw badSetting(
        `${this.file}: ${field}`,
        `names ${'env' in ref ? ref.env : ref.file}, which is empty or not set`,
      );
    return keepSecret(value);
  }
}
