import { cronWarnings, type FreezeDocument, type WindowAnswer, type WindowDocument } from '../contract/calendar.js';
import type { CampaignPlan, ScheduleDocument } from '../contract/campaign.js';
import type { ClusterRef } from '../contract/cluster.js';
import type { Plan } from '../contract/plan.js';
import { matchesCluster } from '../platform/patterns.js';
import { renderCampaignPlan } from './campaign-view.js';
import { type Client, timeoutFor } from './client.js';
import type { FileDocument } from './document-file.js';
import { indent } from './output.js';
import { renderFindings } from './render-parts.js';
import { blockersOf, renderPlan } from './render.js';

/** Describes what one document would do. */
export interface Preview {
  answer: unknown;
  lines: string[];
  blocked: boolean;
  /** Only the preview of an upgrade has these. */
  upgrade?: { plan: Plan; notes: string[] };
}

/** Describes the windows that a file defines. */
interface FileWindows {
  /** The server does not know the windows with these names yet. */
  unsaved: string[];
  list(cluster: ClusterRef): boolean;
}

export async function windowsOf(client: Client, documents: FileDocument[]): Promise<FileWindows> {
  const defined = documents.filter(({ kind }) => kind === 'Window');
  const saved = defined.length > 0 ? (await client.all<WindowAnswer>('/v1/windows')).items : [];
  return {
    unsaved: defined.map(({ name }) => name).filter((name) => !saved.some((window) => window.name === name)),
    list: (cluster) => defined.some(({ body }) => matchesCluster((body as WindowDocument).clusters ?? [], cluster)),
  };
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

/** A policy that requires a window is met once the file's own windows are saved, so it blocks nothing. */
function withoutWindowBlocker<Answer extends Plan | CampaignPlan>(
  plan: Answer,
  getsWindow: FileWindows['list'],
): Answer {
  const without = (code: string): Answer => ({ ...plan, findings: plan.findings.filter((one) => one.code !== code) });
  if (!('waves' in plan)) return getsWindow(plan.cluster) ? without('WINDOW_REQUIRED') : plan;
  const leftOut = plan.waves.flatMap((wave) => wave.leftOut);
  return leftOut.some(({ cluster, reason }) => reason.code === 'WINDOW_REQUIRED' && getsWindow(cluster))
    ? without('NO_CLUSTERS')
    : plan;
}

function previewOfEntry({ kind, name, body }: FileDocument): Preview {
  const { kind: _kind, name: _name, ...settings } = body as WindowDocument | FreezeDocument;
  const lines = Object.entries(settings).map(([field, value]) => `${field} = ${JSON.stringify(value)}`);
  const findings = cronWarnings(body);
  return {
    answer: findings.length > 0 ? { ...body, findings } : body,
    lines: [`${kind} ${name} will be saved as:`, ...indent(lines), ...renderFindings(findings)],
    blocked: false,
  };
}

export async function preview(client: Client, document: FileDocument, windows: FileWindows): Promise<Preview> {
  const { kind, name } = document;
  if (kind === 'Window' || kind === 'Freeze') return previewOfEntry(document);
  const { body, dropped } = withoutWindows(document, windows.unsaved);
  const plan = await client.send<Plan | CampaignPlan>('POST', '/v1/plans', body, timeoutFor(kind));
  const answer = withoutWindowBlocker(plan, (cluster) => dropped.length > 0 || windows.list(cluster));
  const lines = 'waves' in answer ? [`Plan for ${kind} ${name}`, ...renderCampaignPlan(answer)] : renderPlan(answer);
  const notes = dropped.map((window) => `This plan leaves out window "${window}", which is not saved yet.`);
  const upgrade = 'waves' in answer ? undefined : { plan: answer, notes };
  return { answer, lines: [...lines, ...notes], blocked: blockersOf(answer.findings).length > 0, upgrade };
}
