import type { FreezeDocument, WindowAnswer, WindowDocument } from '../contract/calendar.js';
import type { CampaignPlan, ScheduleDocument } from '../contract/campaign.js';
import type { Plan } from '../contract/plan.js';
import { renderCampaignPlan } from './campaign-view.js';
import type { Client } from './client.js';
import type { FileDocument } from './document-file.js';
import { indent } from './output.js';
import { blockersOf, renderPlan } from './render.js';

/** What one document would do. */
export interface Preview {
  answer: unknown;
  lines: string[];
  blocked: boolean;
}

/** The windows that the file defines and the server does not know yet. */
export async function newWindows(client: Client, documents: FileDocument[]): Promise<string[]> {
  const defined = documents.filter(({ kind }) => kind === 'Window').map(({ name }) => name);
  if (defined.length === 0) return [];
  const { items } = await client.all<WindowAnswer>('/v1/windows');
  return defined.filter((name) => !items.some((saved) => saved.name === name));
}

/** The server cannot plan with a window that it does not know, so it plans the same work without it. */
function withoutWindows({ kind, name, body }: FileDocument, windows: string[]): { body: object; dropped: string[] } {
  const dropped = new Set<string>();
  const without = <Holder extends { window?: string }>(holder: Holder | undefined): Holder | undefined => {
    if (!holder?.window || !windows.includes(holder.window)) return holder;
    dropped.add(holder.window);
    return { ...holder, window: undefined };
  };
  if (kind === 'Upgrade') return { body: { ...without(body) }, dropped: [...dropped] };
  const rest = { ...without(body as Partial<ScheduleDocument>) };
  rest.intent = without(rest.intent);
  rest.waves = rest.waves?.map((wave) => ({ ...wave, intent: without(wave.intent) }));
  if (kind === 'Campaign' || rest.window) return { body: rest, dropped: [...dropped] };
  const waves = rest.waves ?? [{ name: 'all', clusters: rest.clusters }];
  return { body: { kind: 'Campaign', name, intent: rest.intent, waves }, dropped: [...dropped] };
}

function previewOfEntry({ kind, name, body }: FileDocument): Preview {
  const { kind: _kind, name: _name, ...settings } = body as WindowDocument | FreezeDocument;
  const lines = Object.entries(settings).map(([field, value]) => `${field} = ${JSON.stringify(value)}`);
  return { answer: body, lines: [`${kind} ${name} will be saved as:`, ...indent(lines)], blocked: false };
}

export async function preview(client: Client, document: FileDocument, windows: string[]): Promise<Preview> {
  const { kind, name } = document;
  if (kind === 'Window' || kind === 'Freeze') return previewOfEntry(document);
  const { body, dropped } = withoutWindows(document, windows);
  const answer = await client.send<Plan | CampaignPlan>('POST', '/v1/plans', body);
  const lines = 'waves' in answer ? [`Plan for ${kind} ${name}`, ...renderCampaignPlan(answer)] : renderPlan(answer);
  const notes = dropped.map((window) => `These times leave out window "${window}", which is not saved yet.`);
  return { answer, lines: [...lines, ...notes], blocked: blockersOf(answer.findings).length > 0 };
}
