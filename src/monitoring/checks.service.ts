import { Injectable } from '@nestjs/common';
import { ClustersService } from '../clusters/clusters.service.js';
import { Diagnostics } from '../platform/diagnostics.js';
import { Runtime } from '../platform/runtime.js';
import { GateList } from '../upgrades/gates/gate-list.js';
import { type Check, readChecks } from './check.js';
import { ChecksGate } from './checks.gate.js';
import { probe, type Probed } from './probes.js';

/** A value out of bounds shows that the check works, so it is only a warning. */
const OUTCOMES = {
  pass: { status: 'ok' },
  fail: { status: 'warning', hint: 'An upgrade would wait until it passes.' },
  unknown: {
    status: 'failed',
    hint: 'Fix its query or matchers, its URL or its credentials. An upgrade would wait for it, and then halt.',
  },
} as const;

const probedOf = (check: Check): Probed => ({
  name: `check ${check.name}`,
  clusters: check.clusters,
  attempt: async (cluster) => {
    const { is, message } = await check.ask(cluster);
    return { ...OUTCOMES[is], message };
  },
});

/** Provides the checks of the config file, as a gate and as a probe for `drover doctor`. */
@Injectable()
export class ChecksService extends ChecksGate {
  constructor(runtime: Runtime, clusters: ClustersService, gates: GateList, diagnostics: Diagnostics) {
    super(readChecks(runtime));
    gates.add(this);
    diagnostics.add('checks', (caller, only) => probe(this.checks.map(probedOf), clusters, caller, only));
  }
}
