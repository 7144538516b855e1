import { STREAM_KINDS } from '../app/stream-kinds.js';
import { eventSchema } from '../contract/event.js';
import { EVENT_TYPES } from './event-types.js';
import { fieldOf, answerTable, shapeOf } from './fields.js';
import { code, contents, described, page, table } from './markdown.js';

const headingOf = (kind: string): string => `${kind.charAt(0).toUpperCase()}${kind.slice(1)} events`;

function section({ name, schemaVersion }: (typeof STREAM_KINDS)[number]): string[] {
  const rows = Object.entries(EVENT_TYPES[name] ?? {}).map(([type, line]) => [code(type), described(type, line)]);
  const id = name === 'upgrade' ? "the upgrade's id" : code(`${name}:NAME`);
  return [
    `## ${headingOf(name)}`,
    `The \`streamId\` is ${id}, and the \`schemaVersion\` of new events is ${schemaVersion}.`,
    described(`The stream ${name}`, table(['Type', 'Records'], rows)),
  ];
}

export function eventsPage(): string {
  const order = Object.keys(EVENT_TYPES);
  const kinds = STREAM_KINDS.toSorted((one, other) => order.indexOf(one.name) - order.indexOf(other.name));
  const envelope = shapeOf(eventSchema);
  return page('Events', 'src/reference/event-types.ts and src/contract/event.ts', [
    'Drover records everything that happens as an event. The events of one upgrade, campaign, schedule, window, freeze or token are its *stream*. ' +
      '[`drover events`](cli.md#drover-events) lists those of an upgrade, and [`drover audit export`](cli.md#drover-audit-export) those of every stream.',
    contents(['The envelope', ...kinds.map(({ name }) => headingOf(name))]),
    '## The envelope',
    'Every event has these fields. The fields that the later tables name are in `data`, and an event that a person caused has their `reason` there, if they gave one.',
    answerTable(envelope),
    'The `actor` has:',
    answerTable(fieldOf(envelope, 'actor')),
    ...kinds.flatMap(section),
  ]);
}
