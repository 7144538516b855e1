// Writes docs/reference/ and schemas/ from the source, which needs no new build after a change.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './lib/run.js';
import './lib/typescript.js';

// A static import would be resolved before the line above has taught Node to read TypeScript.
const { generatedFiles } = await import('../src/reference/files.js');
for (const [path, text] of Object.entries(generatedFiles())) writeFileSync(join(root, path), text);
