import type { CalendarService } from '../../../calendar/calendar.service.js';
import { unmatched } from '../../../calendar/reach.js';
import type { ClustersService } from '../../../clusters/clusters.service.js';
import type { Caller } from '../../../contract/caller.js';
import type { Check } from '../../../contract/diagnostics.js';
import type { Hook } from './hook.js';

/** For `drover doctor`: a window, a freeze or a hook whose pattern matches no cluster protects nothing. */
export async function checkPatterns(
  calendar: CalendarService,
  hooks: Hook[],
  known: ClustersService,
  caller: Caller,
): Promise<Check[]> {
  // A caller with a cluster limit cannot tell a wrong pattern from one that is meant for others.
  if (caller.clusters) return [];
  const groups = { window: await calendar.listWindows(), freeze: await calendar.listFreezes(), hook: hooks };
  const checks: Check[] = [];
  for (const [noun, bindings] of Object.entries(groups))
    for (const binding of bindings)
      for (const { message, hint } of await unmatched(binding, caller, known))
        checks.push({ name: `${noun} ${binding.name}`, status: 'warning', message, hint });
  return checks;
}
