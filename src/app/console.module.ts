import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Module, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import express, { type Express, type RequestHandler } from 'express';
import { configuredSso } from '../auth/oidc.js';
import type { Sso } from '../contract/login.js';
import { Runtime } from '../platform/runtime.js';

const FILES = fileURLToPath(new URL('../../dist/web', import.meta.url));
const SCREENS = [
  '/',
  '/upgrades',
  '/upgrades/:id',
  '/calendar',
  '/campaigns',
  '/campaigns/:name',
  '/schedules',
  '/schedules/:name',
  '/login/callback',
];
const API = /^\/(v1|docs|openapi\.json|metrics|healthz|readyz|assets)(\/|$)/i;

/** The page may call Drover and, to sign in, the issuer. */
const headersFor = (sso: Sso | null): Record<string, string> => ({
  'Content-Security-Policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    `connect-src 'self'${sso ? ` ${new URL(sso.issuer).origin}` : ''}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; '),
  'X-Content-Type-Options': 'nosniff',
  'Referrer-Policy': 'no-referrer',
});

const page =
  (status: number, headers: Record<string, string>): RequestHandler =>
  (_request, response) => {
    response.status(status).set({ ...headers, 'Cache-Control': 'no-cache' });
    response.sendFile('index.html', { root: FILES, cacheControl: false }, (error) => {
      if (error && !response.headersSent)
        response.status(404).type('text').send('The console is not built. Run "npm run build".');
    });
  };

/** Serves the console's files. They hold no data, so they need no token. */
@Module({})
export class ConsoleModule implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly runtime: Runtime,
  ) {}

  /** Runs after the API's routes are added, and before the answer for unknown ones. */
  onModuleInit(): void {
    const app = this.host.httpAdapter.getInstance<Express>();
    const headers = headersFor(configuredSso(this.runtime.config));
    // An asset's name holds the hash of its content.
    app.use(
      '/assets',
      express.static(join(FILES, 'assets'), {
        immutable: true,
        maxAge: '1y',
        index: false,
        redirect: false,
        setHeaders: (response) => response.set(headers),
      }),
    );
    for (const path of SCREENS) app.get(path, page(200, headers));
    app.use((request, response, next) => {
      const isBrowsing = request.method === 'GET' && request.headers.accept?.includes('text/html');
      return isBrowsing && !API.test(request.path) ? page(404, headers)(request, response, next) : next();
    });
  }
}
