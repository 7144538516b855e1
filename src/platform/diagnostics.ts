import type { Caller } from '../contract/caller.js';
import type { Check, DiagnosticsReport } from '../contract/diagnostics.js';
import { messageOf } from '../contract/errors.js';
import { redact } from './secrets.js';

/** Changes nothing, and tells the caller only of clusters that it may reach. `cluster` is the only one asked about. */
export type Probe = (caller: Caller, cluster?: string) => Promise<Check[]>;

/** What `drover doctor` runs. Each feature adds its own probe. */
export class Diagnostics {
  private readonly probes = new Map<string, Probe>();

  /** `name` stands for the probe if it throws. */
  add(name: string, probe: Probe): void {
    this.probes.set(name, probe);
  }

  async run(caller: Caller, cluster?: string): Promise<DiagnosticsReport> {
    const results = await Promise.all(
      [...this.probes].map(([name, probe]) =>
        probe(caller, cluster).catch((error: unknown): Check[] => [
          { name, status: 'failed', message: messageOf(error), hint: 'Mend what the message names, and check again.' },
        ]),
      ),
    );
    const checks = results.flat().map((check) => ({ ...check, message: redact(check.message) }));
    return { ok: checks.every(({ status }) => status !== 'failed'), checks };
  }
}
