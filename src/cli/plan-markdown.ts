import { blockersFirst, codeBlock, escaped, findingHeading, markdownTable } from './markdown.js';
import { counted } from './output.js';
import type { Preview } from './preview.js';
import { renderSourceChanges } from './render-parts.js';
import { passedChecks, planVerdict } from './render.js';

const MOST_ROWS = 100;

function upgradeBlocks({ plan, notes }: NonNullable<Preview['upgrade']>): string[][] {
  const { cluster, steps, findings, sourceChanges } = plan;
  const rows = steps.map(({ action, name, pool, zone, from, to }) => [action, name, pool ?? '', zone ?? '', from, to]);
  const [heading = '', ...edits] = renderSourceChanges('Afterwards, make your Terraform match:', sourceChanges);
  return [
    [`### Plan for ${escaped(`${cluster.name} (${cluster.provider}, connection ${cluster.connection})`)}`],
    [`**${escaped(planVerdict(plan).join(' '))}**`],
    ...blockersFirst(findings).map((one) => [findingHeading(one), '', escaped(`${one.message} ${one.hint}`)]),
    passedChecks(plan).map((line) => `- ${escaped(line)}`),
    rows.length > 0 ? markdownTable(['Action', 'Name', 'Pool', 'Zone', 'From', 'To'], rows.slice(0, MOST_ROWS)) : [],
    rows.length > MOST_ROWS ? [`And ${counted(rows.length - MOST_ROWS, 'more step')}.`] : [],
    edits.length > 0 ? [heading, '', ...codeBlock('text', edits)] : [],
    notes.map(escaped),
  ];
}

/** Campaigns, schedules, windows and freezes keep their aligned text, in pieces that a comment can be cut between. */
function otherBlocks({ lines: [title = '', ...lines], blocked }: Preview): string[][] {
  const pieces = Array.from({ length: Math.ceil(lines.length / MOST_ROWS) }, (_, index) =>
    codeBlock('text', lines.slice(index * MOST_ROWS, (index + 1) * MOST_ROWS)),
  );
  return [[`### ${escaped(title)}`], blocked ? ['**Blocked.**'] : [], ...pieces];
}

/** Blocked documents come first, so that a long comment never loses them. */
export const previewsAsMarkdown = (previews: Preview[]): string[][] =>
  previews
    .toSorted((one, other) => Number(other.blocked) - Number(one.blocked))
    .flatMap((preview) => (preview.upgrade ? upgradeBlocks(preview.upgrade) : otherBlocks(preview)));
