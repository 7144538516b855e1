import { cliPage } from './cli-page.js';
import { codesPage } from './codes-page.js';
import { configPage } from './config-page.js';
import { documentsPage } from './documents-page.js';
import { eventsPage } from './events-page.js';
import { jsonSchemas } from './json-schemas.js';
import { metricsPage } from './metrics-page.js';
import { routesPage } from './routes-page.js';

/** Gives the text of each generated file, by its path from the root of the repository. */
export const generatedFiles = (): Record<string, string> => ({
  'docs/reference/cli.md': cliPage(),
  'docs/reference/codes.md': codesPage(),
  'docs/reference/config.md': configPage(),
  'docs/reference/documents.md': documentsPage(),
  'docs/reference/events.md': eventsPage(),
  'docs/reference/metrics.md': metricsPage(),
  'docs/reference/routes.md': routesPage(),
  ...Object.fromEntries(
    Object.entries(jsonSchemas()).map(([file, schema]) => [`schemas/${file}`, `${JSON.stringify(schema, null, 2)}\n`]),
  ),
});
