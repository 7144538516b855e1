import { toTerms } from '../contract/terms.js';
import type { HttpRequest } from '../platform/transport.js';
import { visible } from '../platform/visible.js';
import type { Notice } from './notice.js';

/** In Slack `<` begins a mention or a link, even where formatting is off. */
const asText = (line: string): string =>
  visible(line).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** A message for an incoming webhook. */
export function slackRequest(url: string, { data }: Notice): HttpRequest {
  const { message, ticket, reason, submittedBy } = data;
  const { terms = toTerms({ Ticket: ticket, Reason: reason }) } = data;
  const lines = [message, ...terms.map(({ name, value }) => `${name}: ${value}`), `Submitted by ${submittedBy.name}`];
  const link = data.url ? [`<${data.url}>`] : [];
  const text = [...lines.map(asText), ...link].join('\n');
  const body = JSON.stringify({ text, mrkdwn: false, parse: 'none', unfurl_links: false, unfurl_media: false });
  return { method: 'POST', url, headers: { 'content-type': 'application/json' }, body };
}
