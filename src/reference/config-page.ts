import type { Notice } from '../notifications/notice.js';
import { VARIABLES } from '../platform/variables.js';
import { SECTION_SCHEMAS } from './config-sections.js';
import { fieldTable, formsOf, itemOf, sectionsByType, type Shape, shapeOf } from './fields.js';
import { code, contents, described, page, table, variableTable } from './markdown.js';

const NOTICES: Record<Notice['type'], string> = {
  'upgrade.approval_needed':
    'An upgrade was submitted that a second person must approve. A revert that was only to bring a node back asks if that node recovers first.',
  'upgrade.started': 'An upgrade began its first step.',
  'upgrade.halted': 'An upgrade stopped, and waits for a person.',
  'upgrade.ended': 'An upgrade succeeded, ended as `partial` or was aborted.',
  'upgrade.undone': 'Somebody has put back what an upgrade had changed.',
  'campaign.approval_needed': 'A wave waits for approval. Its upgrades do not ask again.',
  'campaign.halted':
    'A campaign stopped, and waits for a person. A target that has heard `upgrade.halted` for the same incident does not get this too.',
  'campaign.ended': 'A campaign succeeded, ended as `partial` or was aborted.',
};

function section(name: string, shape: Shape): string[] {
  const opening = [`## ${name}`, described(`The section ${name}`, shape.description)];
  if (shape.type !== 'array') return [...opening, fieldTable(shape)];
  const list = `It is a list${shape.maxItems ? ` of up to ${shape.maxItems} entries` : ''}.`;
  const entry = itemOf(shape);
  return formsOf(entry).length > 1
    ? [...opening, `${list} The \`type\` of an entry says which other fields it has.`, ...sectionsByType(entry, '###')]
    : [...opening, `${list} Each entry has these fields:`, fieldTable(entry)];
}

export function configPage(): string {
  const sections = Object.entries(SECTION_SCHEMAS);
  return page('Configuration', 'src/platform/variables.ts and the schemas of the config file', [
    'The service takes its settings from [the options of `drover serve`](cli.md#drover-serve), from environment variables, and from an optional config file. ' +
      'It reads them at start-up, and stops with a message if one is bad. Give every API and worker process the same variables and the same file.',
    contents(['Environment variables', 'The config file', ...sections.map(([name]) => name)]),
    '## Environment variables',
    'An empty variable counts as not set. [The CLI has its own](cli.md#environment-variables).',
    ...Object.entries(VARIABLES).flatMap(([group, variables]) => [`### ${group}`, variableTable(variables)]),
    '## The config file',
    '`drover serve --config FILE` reads one YAML or JSON document. Each heading below is one of its keys, and all are optional. ' +
      'Names, patterns and durations are written [as in documents](documents.md#types).',
    'The file never holds a secret. A field of the type `secret` names one, as `{ env: VARIABLE }` or `{ file: /path }`.',
    ...sections.flatMap(([name, schema]) => section(name, shapeOf(schema))),
    '### Events to notify',
    table(
      ['Event', 'When'],
      Object.entries(NOTICES).map(([type, when]) => [code(type), described(type, when)]),
    ),
  ]);
}
