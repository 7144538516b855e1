import { Policies } from '../auth/policies.js';
import type { Runtime } from '../platform/runtime.js';
import type { Engine } from './core.js';

/** Every way of making an upgrade is planned through `rules`, so campaigns, schedules and reverts obey too. */
export function wirePolicies({ config }: Runtime, { rules, gates, calendar }: Engine): void {
  const policies = new Policies(config, calendar);
  rules.reviews.push((proposal) => policies.review(proposal));
  rules.approvals.push(({ cluster }) => policies.requires('approval', cluster));
  gates.add(policies.gate);
}
