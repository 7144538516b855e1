import type { FreezeAnswer, WindowAnswer } from '../../contract/calendar.js';
import type { Campaign, Schedule } from '../../contract/campaign.js';
import { DroverError } from '../../contract/errors.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { renderCampaign, renderSchedule, watchCampaign } from '../campaign-view.js';
import { Client, itemPath, timeoutFor } from '../client.js';
import { renderFreeze, renderWindow } from '../commands/calendar.js';
import { faultsAt, type FileDocument, readDocumentFile } from '../document-file.js';
import { ApiError, EXIT } from '../failure.js';
import { printComment } from '../markdown.js';
import { type FormatOption, type JsonOption, paragraphs, print, printJson, tell } from '../output.js';
import { previewsAsMarkdown } from '../plan-markdown.js';
import { windowsOf, preview, type Preview } from '../preview.js';
import { renderReceipt, renderUpgrade } from '../render.js';
import { follow, type WaitOption } from '../watch.js';

type Result = Pick<Preview, 'answer' | 'lines'>;

interface Applied extends Result {
  /** Follows the work that the document started. */
  wait?: () => Promise<Result>;
}

/** Puts the file's lines into a refusal that the server made. */
async function located<Answer>({ placeOf }: FileDocument, work: Promise<Answer>): Promise<Answer> {
  return work.catch((error: unknown) => {
    if (error instanceof ApiError && !error.problem.findings?.length && error.problem.status !== 401) {
      const { errors, detail } = error.problem;
      error.message = faultsAt(placeOf, errors?.length ? errors : [{ pointer: '', message: detail }]).join(' ');
    }
    throw error;
  });
}

function showResults({ json }: JsonOption, results: Result[]): void {
  const answers = results.map(({ answer }) => answer);
  if (json) printJson(answers.length === 1 ? answers[0] : answers);
  else print(...paragraphs(...results.map(({ lines }) => lines)));
}

export async function planFile(file: string, options: FormatOption): Promise<void> {
  const documents = await readDocumentFile(file);
  const client = new Client();
  const windows = await windowsOf(client, documents);
  const previews: Preview[] = [];
  for (const document of documents) previews.push(await located(document, preview(client, document, windows)));
  if (options.format === 'markdown') printComment(previewsAsMarkdown(previews));
  else showResults(options, previews);
  if (previews.some(({ blocked }) => blocked)) process.exitCode = EXIT.refused;
}

async function apply(client: Client, { kind, name, body }: FileDocument): Promise<Applied> {
  const put = <Answer>(): Promise<Answer> =>
    client.send('PUT', itemPath(`${kind.toLowerCase()}s`, name), body, timeoutFor(kind));
  const result = <Answer>(answer: Answer, render: (answer: Answer) => string[]): Result => ({
    answer,
    lines: render(answer),
  });
  switch (kind) {
    case 'Upgrade': {
      const upgrade = await client.send<Upgrade>('POST', '/v1/upgrades', body);
      return {
        ...result(upgrade, renderReceipt),
        wait: async () => result(await follow(client, upgrade), renderUpgrade),
      };
    }
    case 'Campaign': {
      const wait = async (): Promise<Result> => result(await watchCampaign(client, name), renderCampaign);
      return { ...result(await put<Campaign>(), renderCampaign), wait };
    }
    case 'Schedule':
      return result(await put<Schedule>(), renderSchedule);
    case 'Window':
      return result(await put<WindowAnswer>(), renderWindow);
    case 'Freeze':
      return result(await put<FreezeAnswer>(), renderFreeze);
  }
}

async function isStartedCampaign(client: Client, { kind, name }: FileDocument): Promise<boolean> {
  if (kind !== 'Campaign') return false;
  return client.get(itemPath('campaigns', name)).then(
    () => true,
    (error: unknown) => {
      if (error instanceof ApiError && error.problem.status === 404) return false;
      throw error;
    },
  );
}

async function checkWhole(client: Client, documents: FileDocument[]): Promise<void> {
  const windows = await windowsOf(client, documents);
  const blocked: string[] = [];
  for (const document of documents) {
    // Sent again, a campaign changes nothing if it is equal and is refused if it is not.
    if (await isStartedCampaign(client, document)) {
      await located(document, apply(client, document));
      continue;
    }
    const plan = await located(document, preview(client, document, windows));
    if (!plan.blocked) continue;
    tell(...plan.lines, '');
    blocked.push(`${document.placeOf()}: The plan for ${document.name} is blocked.`);
  }
  if (blocked.length > 0)
    throw new DroverError('invalid', 'PLAN_BLOCKED', `${blocked.join('\n')} Nothing was applied.`);
}

/** Windows and freezes go first, so that no work of the file starts without them. The results are in the file's order. */
async function applyAll(client: Client, documents: FileDocument[]): Promise<Applied[]> {
  const rank = ({ kind }: FileDocument): number => (kind === 'Window' || kind === 'Freeze' ? 0 : 1);
  const applied = new Map<FileDocument, Applied>();
  try {
    for (const document of documents.toSorted((one, other) => rank(one) - rank(other)))
      applied.set(document, await located(document, apply(client, document)));
  } catch (error) {
    for (const [{ placeOf }, { lines }] of applied) tell(`Applied before the error, ${placeOf()}: ${lines[0]}`);
    throw error;
  }
  return documents.flatMap((document) => applied.get(document) ?? []);
}

export async function applyFile(file: string, options: WaitOption): Promise<void> {
  const documents = await readDocumentFile(file);
  const client = new Client();
  // The server checks a single document as it takes it.
  if (documents.length > 1) await checkWhole(client, documents);
  const applied = await applyAll(client, documents);
  if (!options.wait) return showResults(options, applied);
  if (applied.length > 1) tell(...applied.flatMap(({ lines }) => lines.slice(0, 1)), '');
  const results: Result[] = [];
  for (const one of applied) results.push((await one.wait?.()) ?? one);
  showResults(options, results);
}
