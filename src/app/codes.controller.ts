import { createHash } from 'node:crypto';
import { Controller, Get, Header, Param } from '@nestjs/common';
import { ApiProduces, ApiTags } from '@nestjs/swagger';
import { KINDS } from '../contract/codes/entry.js';
import { explain } from '../contract/codes/explain.js';
import { Route } from '../platform/http/route.js';

const STYLE = [
  ':root { color-scheme: light dark; font: 1rem/1.55 system-ui, sans-serif }',
  'main { max-width: 42rem; margin: 3rem auto; padding: 0 1rem; overflow-wrap: anywhere }',
  'h1 { font: 600 1.5rem ui-monospace, monospace }',
  'h2 { margin-top: 2rem; font-size: 1.1rem }',
].join('\n');
const POLICY = `default-src 'none'; style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`;

const html = (text: string): string =>
  text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`).replace(/`(.+?)`/g, '<code>$1</code>');

/** Problem documents and the console link here. An entry holds no data, so it needs no token. */
@ApiTags('codes')
@Controller('codes')
export class CodesController {
  @Get(':code')
  @Route({ summary: 'A page that says what a code means, and what to do', access: 'public' })
  @ApiProduces('text/html')
  @Header('Content-Security-Policy', POLICY)
  page(@Param('code') given: string): string {
    const { code, kinds, meaning, action, see } = explain(given, 'not-found');
    return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${code} · Drover</title>
<style>${STYLE}</style>
<main>
<h1>${code}</h1>
<p>${html(meaning)}</p>
<h2>What to do</h2>
<p>${html(action)}</p>
<h2>Appears as</h2>
${kinds.map((kind) => `<p><strong>${kind}:</strong> ${html(KINDS[kind])}</p>`).join('\n')}
${see ? `<p>The manual has more in <code>docs/${see}</code>.</p>` : ''}
</main>
</html>
`;
  }
}
