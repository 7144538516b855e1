// Fails if files under src/ import each other in a circle. Unlike knip's check, it counts type-only imports too.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { root } from './lib/run.js';

const files = new Set(
  readdirSync(join(root, 'src'), { recursive: true })
    .map((file) => join('src', file))
    .filter((file) => /\.tsx?$/.test(file) && !file.startsWith('src/platform/database/generated/')),
);

function importsOf(file) {
  const { importedFiles } = ts.preProcessFile(readFileSync(join(root, file), 'utf8'));
  const stems = importedFiles
    .filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => join(dirname(file), fileName).replace(/\.[jt]sx?$/, ''));
  return new Set(stems.flatMap((stem) => [`${stem}.ts`, `${stem}.tsx`]).filter((path) => files.has(path)));
}

const visited = new Set();
function visit(file, importers) {
  if (importers.includes(file)) {
    console.error(`Import cycle: ${[...importers.slice(importers.indexOf(file)), file].join(' -> ')}`);
    process.exitCode = 1;
  }
  if (visited.has(file)) return;
  visited.add(file);
  for (const imported of importsOf(file)) visit(imported, [...importers, file]);
}

for (const file of files) visit(file, []);
