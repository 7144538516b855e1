import { Injectable } from '@nestjs/common';
import type { Caller } from '../contract/caller.js';
import type { Check, DiagnosticsReport } from '../contract/diagnostics.js';
import { messageOf } from '../contract/errors.js';
import { redact } from './secrets.js';

/** The report lists the probes' checks in this order, whichever module is built first. */
const PROBE_ORDER = ['calendar', 'archive', 'database', 'queue', 'connections', 'checks', 'silences'] as const;
type ProbeName = (typeof PROBE_ORDER)[number];

/** A probe changes nothing, and names only clusters that the caller may reach. `cluster` narrows it to one. */
type Probe = (caller: Caller, cluster?: string) => Promise<Check[]>;

/** Runs the checks of `drover doctor`. Each feature adds its own probe. */
@Injectable()
export class Diagnostics {
  private readonly probes = new Map<ProbeName, Probe>();

  add(name: ProbeName, probe: Probe): void {
    this.probes.set(name, probe);
  }

  async run(caller: Caller, cluster?: string): Promise<DiagnosticsReport> {
    const results = await Promise.all(
      PROBE_ORDER.map(async (name) =>
        this.probes
          .get(name)?.(caller, cluster)
          .catch((error: unknown): Check[] => [
            {
              name,
              status: 'failed',
              message: messageOf(error),
              hint: 'Fix what the message names, and check again.',
            },
          ]),
      ),
    );
    const checks = results
      .flatMap((found) => found ?? [])
      .map((check) => ({ ...check, message: redact(check.message) }));
    return { ok: checks.every(({ status }) => status !== 'failed'), checks };
  }
}
