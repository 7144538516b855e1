import { calendarName, type FreezeAnswer, type WindowAnswer } from '../../contract/calendar.js';
import type { Schedule } from '../../contract/campaign.js';
import { DroverError } from '../../contract/errors.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { renderCampaign, renderSchedule, watchCampaign } from '../campaign-view.js';
import { Client, itemPath, timeoutFor, withQuery } from '../client.js';
import { renderFreeze, renderWindow } from '../commands/calendar.js';
import { type FileDocument, located } from '../document-file.js';
import { isDirectory, readDocumentPaths } from '../document-paths.js';
import { EXIT, refusedInput } from '../failure.js';
import { printComment } from '../markdown.js';
import { type FormatOption, type JsonOption, paragraphs, print, printJson, tell } from '../output.js';
import { previewsAsMarkdown } from '../plan-markdown.js';
import { previewsAsText } from '../plan-text.js';
import { isBlocked, isCalendar, type Preview, previewAll, type SetOptions } from '../preview.js';
import { renderReceipt, renderUpgrade } from '../render.js';
import { submitCampaign } from '../submit-campaign.js';
import { follow, type WaitOption } from '../watch.js';

export interface FileOptions extends SetOptions, JsonOption {
  file: string[];
}

interface Result {
  answer: unknown;
  lines: string[];
}

interface Applied extends Result {
  /** Follows the work that the document started. */
  wait?: () => Promise<Result>;
}

/** Everything that can be checked without the server is checked here. */
async function readInput({ file, set, prune }: FileOptions): Promise<FileDocument[]> {
  if (prune && set === undefined) throw refusedInput('--prune needs --set NAME, and deletes only what that set holds.');
  const fault = calendarName.optional().safeParse(set).error?.issues[0];
  if (fault) throw refusedInput(`--set: ${fault.message}`);
  return readDocumentPaths(file);
}

/** Only one file with one document gives its answer bare, so that a directory gives a list however little it holds. */
async function printAnswers({ file: [path = '', another], prune }: FileOptions, answers: unknown[]): Promise<void> {
  const isList = answers.length > 1 || another !== undefined || prune === true || (await isDirectory(path));
  printJson(isList ? answers : answers[0]);
}

async function showResults(options: FileOptions, results: Result[]): Promise<void> {
  if (options.json)
    await printAnswers(
      options,
      results.map(({ answer }) => answer),
    );
  else print(...paragraphs(...results.map(({ lines }) => lines)));
}

function answerOf({ kind, name, document, plan }: Preview): object {
  if ('estimate' in plan) return { kind, ...(kind !== 'Upgrade' && { name }), ...plan };
  return { kind, name, ...document?.body, ...plan };
}

export async function planFiles(options: FileOptions & FormatOption): Promise<void> {
  const documents = await readInput(options);
  const previews = await previewAll(new Client(), documents, options);
  if (options.format === 'markdown') printComment(previewsAsMarkdown(previews));
  else if (options.json) await printAnswers(options, previews.map(answerOf));
  else print(...previewsAsText(previews));
  if (previews.some(isBlocked)) process.exitCode = EXIT.refused;
}

const pathOf = (kind: string, name: string, set: string | undefined): string =>
  withQuery(itemPath(`${kind.toLowerCase()}s`, name), { set });

async function apply(client: Client, { kind, name, body }: FileDocument, set?: string): Promise<Applied> {
  const put = <Answer>(): Promise<Answer> => client.send('PUT', pathOf(kind, name, set), body, timeoutFor(kind));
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
      return { ...result(await submitCampaign(client, name, body), renderCampaign), wait };
    }
    case 'Schedule':
      return result(await put<Schedule>(), renderSchedule);
    case 'Window':
      return result(await put<WindowAnswer>(), renderWindow);
    case 'Freeze':
      return result(await put<FreezeAnswer>(), renderFreeze);
  }
}

async function remove(client: Client, deletion: Preview, set?: string): Promise<Applied> {
  const { kind, name } = deletion;
  await client.send('DELETE', pathOf(kind, name, set));
  return { answer: answerOf(deletion), lines: [`${kind} ${name} was deleted, since the files no longer hold it.`] };
}

/** Refuses the whole if the server would refuse any part. */
function refuseFaults(previews: Preview[]): void {
  const place = ({ document }: Preview): string => (document ? `${document.placeOf()}: ` : '');
  const blocked = previews.filter(isBlocked);
  if (blocked.length > 0) {
    tell(...blocked.flatMap((one) => [...previewsAsText([one]), '']));
    const lines = blocked.map((one) => `${place(one)}The plan for ${one.name} is blocked.`);
    const findings = blocked.flatMap(({ plan }) => plan.findings);
    throw new DroverError('invalid', 'PLAN_BLOCKED', `${lines.join('\n')} Nothing was applied.`, { findings });
  }
  const refusals = previews.flatMap((one) => (one.plan.diff?.refusal ? place(one) + one.plan.diff.refusal : []));
  if (refusals.length > 0)
    throw new DroverError('forbidden', 'FORBIDDEN', `${refusals.join('\n')} Nothing was applied.`);
}

/** No work starts before the calendar is as the files say. The results are in the files' order, with deletions last. */
async function applyAll(
  client: Client,
  documents: FileDocument[],
  deletions: Preview[],
  set?: string,
): Promise<Applied[]> {
  const applied = new Map<FileDocument | Preview, Applied>();
  const applyEach = async (some: FileDocument[]): Promise<void> => {
    for (const document of some) applied.set(document, await located(document, apply(client, document, set)));
  };
  try {
    await applyEach(documents.filter(isCalendar));
    // A schedule lets go of its old window before that is deleted.
    await applyEach(documents.filter(({ kind }) => kind === 'Schedule'));
    for (const deletion of deletions) applied.set(deletion, await remove(client, deletion, set));
    await applyEach(documents.filter((document) => !applied.has(document)));
  } catch (error) {
    for (const [one, { lines }] of applied)
      tell(`Applied before the error${'placeOf' in one ? `, ${one.placeOf()}` : ''}: ${lines[0]}`);
    throw error;
  }
  return [...documents, ...deletions].flatMap((one) => applied.get(one) ?? []);
}

export async function applyFiles(options: FileOptions & WaitOption): Promise<void> {
  const documents = await readInput(options);
  const client = new Client();
  // The server checks a single document as it takes it.
  const needsPlan = documents.length > 1 || options.strict === true || options.prune === true;
  const previews = needsPlan ? await previewAll(client, documents, options) : [];
  refuseFaults(previews);
  const deletions = previews.filter(({ document }) => !document);
  const applied = await applyAll(client, documents, deletions, options.set);
  if (!options.wait) return showResults(options, applied);
  if (applied.length > 1) tell(...applied.flatMap(({ lines }) => lines.slice(0, 1)), '');
  const results: Result[] = [];
  for (const one of applied) results.push((await one.wait?.()) ?? one);
  await showResults(options, results);
}
