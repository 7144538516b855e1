import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Module, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import express, { type Express, type RequestHandler } from 'express';

const FILES = fileURLToPath(new URL('../../dist/web', import.meta.url));
const SCREENS = ['/', '/upgrades', '/upgrades/:id', '/calendar', '/campaigns', '/campaigns/:name'];
const API = /^\/(v1|docs|openapi\.json|metrics|healthz|readyz|assets)(\/|$)/i;

const HEADERS = {
  'Content-Security-Policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; '),
  'X-Content-Type-Options': 'nosniff',
  'Referrer-Policy': 'no-referrer',
};

const page =
  (status: number): RequestHandler =>
  (_request, response) => {
    response.status(status).set({ ...HEADERS, 'Cache-Control': 'no-cache' });
    response.sendFile('index.html', { root: FILES, cacheControl: false }, (error) => {
      if (error && !response.headersSent)
        response.status(404).type('text').send('The console is not built. Run "npm run build".');
    });
  };

/** Serves the console's files. They hold no data, so they need no token. */
@Module({})
export class ConsoleModule implements OnModuleInit {
  constructor(private readonly host: HttpAdapterHost) {}

  /** Runs after the API's routes are added, and before the answer for unknown ones. */
  onModuleInit(): void {
    const app = this.host.httpAdapter.getInstance<Express>();
    // An asset's name holds the hash of its content.
    app.use(
      '/assets',
      express.static(join(FILES, 'assets'), {
        immutable: true,
        maxAge: '1y',
        index: false,
        redirect: false,
        setHeaders: (response) => response.set(HEADERS),
      }),
    );
    for (const path of SCREENS) app.get(path, page(200));
    app.use((request, response, next) => {
      const isBrowsing = request.method === 'GET' && request.headers.accept?.includes('text/html');
      return isBrowsing && !API.test(request.path) ? page(404)(request, response, next) : next();
    });
  }
}
