import { Controller, Get, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { Route } from '../platform/http/route.js';
import { Metrics } from './metrics.js';
import { StateGauges } from './state-gauges.js';

@ApiTags('health')
@Controller()
export class MetricsController {
  constructor(
    private readonly metrics: Metrics,
    private readonly state: StateGauges,
  ) {}

  @Get('metrics')
  @Route({
    summary: "Metrics in Prometheus's text format",
    details: 'A worker serves this and the probes only when it is given `--port`.',
    access: 'viewer',
    everyCluster: true,
  })
  async read(@Res() response: Response): Promise<void> {
    const { registry } = this.metrics;
    const parts = await Promise.all([this.state.read(), registry.metrics()]);
    response.setHeader('Content-Type', registry.contentType).end(parts.join('\n'));
  }
}
