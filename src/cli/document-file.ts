import { z } from 'zod';
import { calendarName, freezeSchema, windowSchema } from '../contract/calendar.js';
import { campaignSchema, scheduleSchema } from '../contract/campaign.js';
import { MOST_DOCUMENTS, readDocuments, type UserDocument } from '../contract/documents.js';
import { DroverError, invalidField } from '../contract/errors.js';
import { optional } from '../contract/fields.js';
import { intentSchema } from '../contract/intent.js';
import type { FieldError } from '../contract/problem.js';
import { validate } from '../contract/validate.js';
import { ApiError, refusedInput } from './failure.js';

const MOST_FAULTS = 40;

const named = (schema: z.ZodObject<{ kind: z.ZodType; name: z.ZodType }>, kind: string): z.ZodObject =>
  schema.safeExtend({
    kind: z.literal(kind).meta({ description: schema.shape.kind.description }),
    name: calendarName.meta({ description: schema.shape.name.description }),
  });

/** In a file, unlike in a request, every kind but Upgrade needs its kind and its name. */
export const FILE_SCHEMAS = {
  Upgrade: intentSchema,
  Window: named(windowSchema, 'Window'),
  Freeze: named(freezeSchema, 'Freeze'),
  Campaign: named(campaignSchema, 'Campaign'),
  Schedule: named(scheduleSchema, 'Schedule'),
};
type Kind = keyof typeof FILE_SCHEMAS;

const kindSchema = z.looseObject({ kind: optional(z.enum(Object.keys(FILE_SCHEMAS) as Kind[])) });

/** Holds a document that has been checked against its schema. */
export interface FileDocument {
  kind: Kind;
  /** An upgrade has no name, so its cluster stands here. */
  name: string;
  body: Record<string, unknown>;
  source: string;
  /** Returns the `file:line` of a field, or of the document. */
  placeOf: (pointer?: string) => string;
}

export interface InputFile {
  source: string;
  bytes: Uint8Array;
}

const faultsAt = (placeOf: FileDocument['placeOf'], errors: FieldError[]): string[] =>
  errors.map(({ pointer, message }) =>
    [placeOf(pointer), pointer.slice(1).replaceAll('/', '.'), message].filter(Boolean).join(': '),
  );

/** Puts the file's lines into a refusal that the server made. */
export async function located<Answer>({ placeOf }: FileDocument, work: Promise<Answer>): Promise<Answer> {
  return work.catch((error: unknown) => {
    if (error instanceof ApiError && !error.problem.findings?.length && error.problem.status !== 401) {
      const { errors, detail } = error.problem;
      error.message = faultsAt(placeOf, errors?.length ? errors : [{ pointer: '', message: detail }]).join(' ');
    }
    throw error;
  });
}

function checked(document: UserDocument, source: string, placeOf: FileDocument['placeOf']): FileDocument {
  const given = validate(kindSchema, document.value);
  if (!given.kind && given.name !== undefined && given.cluster === undefined && given.change === undefined)
    throw invalidField('INVALID_INPUT', '/kind', 'Is required for a Window, a Freeze, a Campaign or a Schedule.');
  const { kind = 'Upgrade' } = given;
  const body = document.valueFor(FILE_SCHEMAS[kind]) as Record<string, unknown>;
  validate(FILE_SCHEMAS[kind], body);
  return { kind, name: String(kind === 'Upgrade' ? body.cluster : body.name), body, source, placeOf };
}

/** Throws one error that names every fault of the files, a line each. */
export function parseDocumentFiles(files: InputFile[]): FileDocument[] {
  const documents: FileDocument[] = [];
  const faults: string[] = [];
  const errors: FieldError[] = [];
  const all = files.flatMap(({ bytes, source }) => readDocuments(bytes, source).map((given) => ({ given, source })));
  if (all.length > MOST_DOCUMENTS)
    throw refusedInput(`The files hold more than the limit of ${MOST_DOCUMENTS} documents.`);
  for (const { given, source } of all) {
    const placeOf = (pointer = ''): string => `${source}:${given.lineOf(pointer)}`;
    try {
      const document = checked(given, source, placeOf);
      const { kind, name } = document;
      const twin = kind !== 'Upgrade' && documents.find((other) => other.kind === kind && other.name === name);
      if (twin) faults.push(`${placeOf('/name')}: ${kind} "${name}" is already defined at ${twin.placeOf()}.`);
      documents.push(document);
    } catch (error) {
      if (!(error instanceof DroverError && error.details.errors)) throw error;
      errors.push(...error.details.errors);
      faults.push(...faultsAt(placeOf, error.details.errors));
    }
  }
  if (faults.length > 0)
    throw new DroverError('invalid', 'INVALID_INPUT', faults.slice(0, MOST_FAULTS).join('\n'), { errors });
  return documents;
}

export function parseDocumentFile(bytes: Uint8Array, source: string): FileDocument[] {
  const documents = parseDocumentFiles([{ bytes, source }]);
  if (documents.length === 0) throw refusedInput(`${source} holds no document.`);
  return documents;
}
