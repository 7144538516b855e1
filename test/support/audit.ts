import { NodeAuditService } from '../../src/audit/nodes/node-audit.service.js';
import { NodeRowsService } from '../../src/audit/nodes/node-rows.service.js';
import { CampaignRepository } from '../../src/campaigns/campaign.repository.js';
import { auditedNodeSchema, nodeAuditQuerySchema } from '../../src/contract/audit.js';
import { validate } from '../../src/contract/validate.js';
import { NotificationSender } from '../../src/notifications/notification-sender.js';
import { readTargets } from '../../src/notifications/targets.js';
import { Config } from '../../src/platform/config.js';
import { ADMIN } from './world.js';

/** Reads every page of the audit of nodes. */
export async function auditedNodes({ core, runtime }, query = {}, caller = ADMIN) {
  const campaigns = new CampaignRepository(runtime, core.repository);
  const rows = new NodeRowsService(core.repository, campaigns, core.planner, core.clusters);
  const audit = new NodeAuditService(core.repository, campaigns, rows, runtime.store);
  const nodes = [];
  let cursor;
  do {
    const page = await audit.page(validate(nodeAuditQuerySchema, { ...query, cursor }), caller);
    nodes.push(...page.items.map((item) => auditedNodeSchema.parse(item)));
    cursor = page.next;
  } while (cursor);
  return nodes;
}

/** What a target that hears this type of event is sent about a stream. */
export async function noticesOf({ store, runtime }, id, event, type = 'webhook') {
  const address = type === 'slack' ? { url: { env: 'URL' } } : { url: 'http://127.0.0.1:1', secret: { env: 'KEY' } };
  const notifications = [{ name: 'approvers', type, events: [event], ...address }];
  const [target] = readTargets(new Config({ KEY: 'a-signing-key', URL: 'http://127.0.0.1:1' }, { notifications }));
  const due = (await store.events(id)).map((one) => ({ event: one }));
  const outbox = { claim: async () => due.shift(), remove: async () => {} };
  const bodies = [];
  const transport = async ({ body }) => bodies.push(JSON.parse(body)) && { status: 200, headers: {}, body: '' };
  await new NotificationSender(target, outbox, { ...runtime, transport }).sendDue();
  return bodies.map((body) => body.data ?? body);
}
