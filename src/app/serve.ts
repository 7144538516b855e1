import 'reflect-metadata';
import type { AddressInfo } from 'node:net';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { DocumentBuilder, SwaggerModule } from '@nestjs/swagger';
import { ClustersService, HOW_TO_CONNECT } from '../clusters/clusters.service.js';
import { Config } from '../platform/config.js';
import { Database } from '../platform/database/database.js';
import { readJsonBody } from '../platform/http/body.js';
import { privateAnswers } from '../platform/http/headers.js';
import { ProblemFilter } from '../platform/http/problem.filter.js';
import { createLog, Log } from '../platform/log.js';
import { Dispatcher } from '../platform/queue/dispatcher.js';
import { badSetting, type Settings } from '../platform/settings.js';
import { Shutdown } from '../platform/shutdown.js';
import { isLoopback } from '../platform/transport.js';
import { VERSION } from '../platform/version.js';
import { AppModule } from './app.module.js';
import { Metrics } from '../metrics/metrics.js';

export interface Service {
  /** Undefined for a worker that was given no port. */
  url: string | undefined;
  /** Finishes the writes in flight, cancels the reads, and closes everything. */
  stop(): Promise<void>;
}

function publishDocs(app: NestExpressApplication): void {
  const info = new DocumentBuilder()
    .setTitle('Drover')
    .setVersion(VERSION)
    .addBearerAuth({ type: 'http', bearerFormat: 'token' })
    .build();
  SwaggerModule.setup('docs', app, () => SwaggerModule.createDocument(app, info), {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    customSiteTitle: 'Drover API',
    swaggerOptions: { validatorUrl: null },
  });
}

async function listen(app: NestExpressApplication, { host, port, tls }: Settings): Promise<string | undefined> {
  await app.init();
  if (port === undefined) return undefined;
  await app.listen(port, host).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EADDRINUSE'
      ? badSetting('--port', `${port} is in use on ${host}. Stop what listens there, or choose another port`)
      : badSetting('--host', `${host} and --port ${port} cannot be listened on: ${error.message}`);
  });
  const address = app.getHttpServer().address() as AddressInfo;
  return `${tls ? 'https' : 'http'}://${host.includes(':') ? `[${host}]` : host}:${address.port}`;
}

async function windDown(app: NestExpressApplication): Promise<void> {
  const shutdown = app.get(Shutdown);
  shutdown.begun = true;
  app.get(Log).info({}, 'Drover is shutting down: writes in flight are finished, and reads are cancelled');
  await app.get(Dispatcher).stop();
  shutdown.cancel();
}

export async function serve(settings: Settings): Promise<Service> {
  const log = createLog(settings.logLevel);
  const config = Config.read(settings.env, settings.configFile);
  const database = await Database.open(settings, log);
  let app: NestExpressApplication | undefined;
  const close = async (): Promise<void> => {
    await app?.close();
    await database.close();
  };
  try {
    const root = await AppModule.forRoot(settings, config, database, log);
    app = await NestFactory.create<NestExpressApplication>(root, {
      logger: false,
      abortOnError: false,
      bodyParser: false,
      forceCloseConnections: true,
      httpsOptions: settings.tls,
    });
    app.disable('x-powered-by');
    app.use(app.get(Metrics).timeRequest);
    app.use(['/v1', '/metrics'], privateAnswers);
    app.use(readJsonBody);
    app.useGlobalFilters(new ProblemFilter(log));
    if (settings.role !== 'worker') publishDocs(app);
    const url = await listen(app, settings);
    if (app.get(ClustersService).providers.length === 0) log.warn({}, HOW_TO_CONNECT);
    if (url && !settings.tls && !isLoopback(settings.host)) {
      log.warn(
        { url },
        'Tokens travel unencrypted. Set DROVER_TLS_CERT and DROVER_TLS_KEY, or put a TLS proxy in front',
      );
    }
    log.info(
      { url, role: settings.role, database: database.embedded ? settings.dataDir : 'DATABASE_URL' },
      'Drover is ready',
    );
    const started = app;
    return { url, stop: () => windDown(started).then(close) };
  } catch (error) {
    await close();
    throw error;
  }
}
