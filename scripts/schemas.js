// Writes schemas/ from the contract. Build first.
import { mkdirSync, writeFileSync } from 'node:fs';
import { jsonSchemas } from '../dist/cli/json-schemas.js';

const folder = new URL('../schemas/', import.meta.url);
mkdirSync(folder, { recursive: true });
for (const [file, schema] of Object.entries(jsonSchemas()))
  writeFileSync(new URL(file, folder), `${JSON.stringify(schema, null, 2)}\n`);
