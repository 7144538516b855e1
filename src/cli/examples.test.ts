import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { parseDocumentFile } from './document-file.js';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url));

it('has valid examples of every kind of document and of change', () => {
  const documents = readdirSync(new URL('../../examples', import.meta.url))
    .filter((file) => file.endsWith('.yaml') && !file.startsWith('alerts'))
    .flatMap((file) => parseDocumentFile(read(`examples/${file}`), file));
  expect(new Set(documents.map(({ kind }) => kind))).toEqual(
    new Set(['Upgrade', 'Window', 'Freeze', 'Campaign', 'Schedule']),
  );
  expect(new Set(documents.flatMap(({ body }) => body.change?.type ?? []))).toEqual(
    new Set(['kubernetes-version', 'patch', 'image', 'kubelet-args', 'node-metadata', 'combined', 'recycle']),
  );
});
