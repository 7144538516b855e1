import { METRICS } from '../metrics/definitions.js';
import { code, described, page, table } from './markdown.js';

export const metricsPage = (): string =>
  page('Metrics', 'src/metrics/definitions.ts', [
    "`GET /metrics` serves these in Prometheus's text format, along with Node's own process metrics. " +
      'It needs a viewer token with no cluster limit. A worker serves it only when it is given `--port`.',
    'Every process reports the same gauges, so take their `max`. Counters and histograms count one process, so take their `sum`. ' +
      "No label holds an id, a cluster's name or free text. [examples/alerts.yml](../../examples/alerts.yml) has alert rules to start from.",
    table(
      ['Metric', 'Type', 'Labels', 'Meaning'],
      Object.entries(METRICS).map(([name, metric]) => [
        code(name),
        metric.type,
        Object.entries('labels' in metric ? metric.labels : {})
          .map(([label, meaning]) => `${code(label)}: ${described(`${name}{${label}}`, meaning)}`)
          .join('<br>'),
        described(name, metric.help),
      ]),
    ),
  ]);
