import { Injectable } from '@nestjs/common';
import { CalendarService } from '../calendar/calendar.service.js';
import { ClustersService } from '../clusters/clusters.service.js';
import { Diagnostics } from '../platform/diagnostics.js';
import { Runtime } from '../platform/runtime.js';
import { GateList } from './gates/gate-list.js';
import { readHooks } from './gates/hooks/hook.js';
import { HooksGate } from './gates/hooks/hooks.gate.js';
import { checkPatterns } from './gates/hooks/pattern-check.js';

/** Provides the hooks of the config file, as a gate and as a probe for `drover doctor`. */
@Injectable()
export class HooksService extends HooksGate {
  constructor(
    { config, transport }: Runtime,
    calendar: CalendarService,
    clusters: ClustersService,
    gates: GateList,
    diagnostics: Diagnostics,
  ) {
    super(readHooks(config), transport);
    gates.add(this);
    diagnostics.add('calendar', (caller) => checkPatterns(calendar, this.hooks, clusters, caller));
  }
}
