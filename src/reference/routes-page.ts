import type { z } from 'zod';
import { auditedNodeSchema } from '../contract/audit.js';
import { freezeSchema, windowSchema } from '../contract/calendar.js';
import { campaignSchema, scheduleSchema } from '../contract/campaign.js';
import { driftPageSchema } from '../contract/drift.js';
import { fields } from '../contract/fields.js';
import { intentSchema } from '../contract/intent.js';
import { pageFields } from '../contract/page.js';
import { problemDocumentSchema } from '../contract/problem.js';
import type { Status } from '../contract/status.js';
import { upgradeSchema } from '../contract/upgrade.js';
import { answerTable, fieldOf, fieldTable, formsOf, itemOf, shapeOf } from './fields.js';
import { anchorOf, code, described, linkTo, page, table } from './markdown.js';
import { allRoutes, type DescribedRoute } from './routes.js';

/** The heading of each tag's routes, in the order of the page. */
const HEADINGS: Record<string, string> = {
  plans: 'Plans',
  upgrades: 'Upgrades',
  campaigns: 'Campaigns',
  schedules: 'Schedules',
  windows: 'Windows',
  freezes: 'Freezes',
  clusters: 'Clusters',
  audit: 'Audit',
  access: 'Access',
  health: 'Health',
  codes: 'Codes',
};

const DOCUMENTS = new Map<z.ZodType, string>([
  [intentSchema, 'Upgrade'],
  [windowSchema, 'Window'],
  [freezeSchema, 'Freeze'],
  [campaignSchema, 'Campaign'],
  [scheduleSchema, 'Schedule'],
]);

const STATUSES: Record<Status, string> = {
  waiting: 'Nothing is in flight. `waitingOn` says why.',
  running: 'A step is in flight.',
  paused: 'A person paused it. The step in flight was finished first.',
  halted: 'A failure or a deadline stopped it. `problem` says which.',
  succeeded: 'It has ended, and every chosen node was seen to have the change.',
  partial: 'It has ended, with nodes that were skipped.',
  aborted: 'A person ended it, or another upgrade superseded it.',
};

const roleOf = ({ access, everyCluster }: DescribedRoute): string =>
  access === 'public' ? 'none' : `${access}${everyCluster ? ', with no cluster limit' : ''}`;

function bodyOf(body: z.ZodType): string {
  const kind = DOCUMENTS.get(body);
  if (kind) return `The body is one [${kind}](documents.md#${anchorOf(kind)}).`;
  const shape = shapeOf(body);
  if (formsOf(shape).length > 1) return 'The body is one [document](documents.md) of any kind.';
  return fieldTable(shape, { elsewhere: { rollout: '[rollout](documents.md#rollout)' } }, 'Body field');
}

function section(route: DescribedRoute): string[] {
  const { name, summary, details = '', body, query, headers = {} } = route;
  const paging = Object.entries(pageFields).flatMap(([key, field]) => (query?.shape[key] === field ? [key] : []));
  const paged = paging.length > 0 ? `It answers in ${linkTo('Lists', 'pages')}.` : '';
  return [
    `### ${name}`,
    [`${described(name, summary)}.`, details, paged].filter(Boolean).join(' '),
    `Least role: ${roleOf(route)}.`,
    query ? fieldTable(shapeOf(query), { without: paging }, 'Query parameter') : '',
    table(
      ['Header', 'Meaning'],
      Object.entries(headers).map(([header, meaning]) => [code(header), described(header, meaning)]),
    ),
    body ? bodyOf(body) : '',
  ];
}

export function routesPage(): string {
  const tags = Object.keys(HEADINGS);
  const routes = allRoutes().toSorted((one, other) => tags.indexOf(one.tag) - tags.indexOf(other.tag));
  return page('Routes', 'the controllers', [
    'The HTTP API speaks JSON, and takes a token as `Authorization: Bearer TOKEN`. Each role may do all that the one before may: viewer, operator, admin. ' +
      'A running server describes every answer in full at `/docs` and `/openapi.json`, which need no token.',
    table(
      ['Route', 'Least role', 'Does'],
      routes.map((route) => [linkTo(route.name, code(route.name)), roleOf(route), route.summary]),
    ),
    '## Lists',
    'A list is answered as `{ "items": [...], "next": CURSOR }`. On the last page, `next` is null.',
    fieldTable(shapeOf(fields(pageFields)), {}, 'Query parameter'),
    '## Errors',
    'An error is an RFC 9457 problem document. [Codes](codes.md) explains each `code`, and [HTTP API](api.md#errors) each status.',
    answerTable(shapeOf(problemDocumentSchema)),
    ...[...new Set(routes.map(({ tag }) => tag))].flatMap((tag) => [
      `## ${described(`The tag ${tag}`, HEADINGS[tag])}`,
      ...routes.filter((route) => route.tag === tag).flatMap(section),
    ]),
    '## Answers',
    '### An upgrade',
    answerTable(shapeOf(upgradeSchema)),
    table(
      ['Status', 'Meaning'],
      Object.entries(STATUSES).map(([status, meaning]) => [code(status), meaning]),
    ),
    '### An audited node',
    answerTable(shapeOf(auditedNodeSchema)),
    "### A cluster's drift",
    answerTable(itemOf(fieldOf(shapeOf(driftPageSchema), 'items'))),
  ]);
}
