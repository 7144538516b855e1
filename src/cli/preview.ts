import type { CampaignPlan } from '../contract/campaign.js';
import type { Diff, DocumentPlan, SetMember } from '../contract/diff.js';
import { listSome } from '../contract/nearest.js';
import type { Plan } from '../contract/plan.js';
import { blocker, type Finding } from '../contract/problem.js';
import { type Client, itemPath, timeoutFor } from './client.js';
import { type FileDocument, located } from './document-file.js';
import { counted } from './output.js';

export interface SetOptions {
  set?: string;
  prune?: boolean;
  strict?: boolean;
}

/** Describes what applying would do with one document, or with one that the files no longer hold. */
export interface Preview {
  kind: FileDocument['kind'];
  name: string;
  document?: FileDocument;
  plan: (Plan | CampaignPlan | Pick<DocumentPlan, 'findings'>) & { diff?: Diff };
}

export const isBlocked = ({ plan }: Preview): boolean => plan.findings.some(({ severity }) => severity === 'blocker');

export const isCalendar = ({ kind }: Pick<Preview, 'kind'>): boolean => kind === 'Window' || kind === 'Freeze';

async function deletions(client: Client, documents: FileDocument[], set: string): Promise<Preview[]> {
  const { items } = await client.all<SetMember>(itemPath('sets', set));
  const gone = items.filter(({ kind, name }) => !documents.some((one) => one.kind === kind && one.name === name));
  // A schedule of the files that still names the window is refused by its own plan.
  const released = [...items, ...documents].flatMap(({ kind, name }) =>
    kind === 'Schedule' ? `schedule ${name}` : [],
  );
  return gone.map(({ kind, name, usedBy, diff }) => {
    const users = usedBy.filter((user) => !released.includes(user));
    const message = `Window ${name} is in use by ${listSome(users)}.`;
    const inUse = blocker('WINDOW_IN_USE', message, 'Keep it in the files until that has ended.');
    return { kind, name, plan: { diff, findings: users.length > 0 ? [inUse] : [] } };
  });
}

function strictFindings({ waves }: CampaignPlan): Finding[] {
  const { length } = waves.flatMap(({ leftOut }) => leftOut.filter(({ cause }) => cause === 'blocked'));
  const message = `Blockers leave out ${counted(length, 'cluster')}, which --strict does not allow.`;
  return length > 0
    ? [blocker('CLUSTERS_LEFT_OUT', message, 'Settle them, or take the clusters out with "!NAME".')]
    : [];
}

/** Plans the windows and freezes first, and then the work under the calendar that they will make. Deletions are listed last. */
export async function previewAll(client: Client, documents: FileDocument[], options: SetOptions): Promise<Preview[]> {
  const { set, prune, strict } = options;
  const previews = new Map<FileDocument, Preview>();
  const add = async (document: FileDocument, apply: object): Promise<void> => {
    const { kind, name, body } = document;
    const request = client.send<Preview['plan']>('POST', '/v1/plans', { ...body, apply }, timeoutFor(kind));
    const plan = await located(document, request);
    if (strict && 'waves' in plan) plan.findings.push(...strictFindings(plan));
    previews.set(document, { kind, name, document, plan });
  };
  for (const document of documents.filter(isCalendar)) await add(document, { set });
  const deleted = prune && set !== undefined ? await deletions(client, documents, set) : [];
  const saved = [...previews.values()].filter(({ plan }) => plan.diff?.action !== 'unchanged');
  const ofKind = (all: Preview[], kind: string): Preview[] => all.filter((one) => one.kind === kind);
  const apply = {
    set,
    windows: ofKind(saved, 'Window').map(({ document }) => document?.body),
    freezes: ofKind(saved, 'Freeze').map(({ document }) => document?.body),
    deletedWindows: ofKind(deleted, 'Window').map(({ name }) => name),
    deletedFreezes: ofKind(deleted, 'Freeze').map(({ name }) => name),
  };
  for (const document of documents) if (!isCalendar(document)) await add(document, apply);
  return [...documents.flatMap((document) => previews.get(document) ?? []), ...deleted];
}
