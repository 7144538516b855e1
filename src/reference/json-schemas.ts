import { z } from 'zod';
import { FILE_SCHEMAS } from '../cli/document-file.js';

const DRAFT = 'http://json-schema.org/draft-07/schema#';

/** Makes the files of schemas/: one for each kind, and one that picks among them by `kind`. */
export function jsonSchemas(): Record<string, object> {
  const fileOf = (kind: string): string => `${kind.toLowerCase()}.json`;
  const kinds = Object.keys(FILE_SCHEMAS);
  const ofKinds = Object.entries(FILE_SCHEMAS).map(([kind, schema]): [string, object] => [
    fileOf(kind),
    { title: `Drover ${kind}`, ...z.toJSONSchema(schema, { target: 'draft-7', io: 'input', unrepresentable: 'any' }) },
  ]);
  const anyKind = {
    title: 'Drover document',
    $schema: DRAFT,
    type: 'object',
    properties: { kind: { enum: kinds, default: 'Upgrade' } },
    allOf: kinds.map((kind) => ({
      if: { properties: { kind: { const: kind } }, required: kind === 'Upgrade' ? [] : ['kind'] },
      then: { $ref: fileOf(kind) },
    })),
  };
  return { ...Object.fromEntries(ofKinds), 'document.json': anyKind };
}
