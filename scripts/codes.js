// Writes docs/codes.md from the table of codes. Build first.
import { writeFileSync } from 'node:fs';
import { codesPage } from '../dist/cli/codes-page.js';

writeFileSync(new URL('../docs/codes.md', import.meta.url), codesPage());
