import { shown } from '../contract/fields.js';
import { PLACEHOLDER, quoteRegex, TemplateError, unknownPlaceholder, type Values } from './placeholders.js';

const MATCHER =
  /^\s*([a-zA-Z_:][\w:]*)\s*(=~|!~|!=|=)\s*(?:"((?:\\[^]|[^"\\])*)"|'((?:\\[^]|[^'\\])*)'|`([^`]*)`|([^\s"'`,=~][^\s"'`,]*))\s*$/;

/** This is the form in which Alertmanager's API takes and gives the matchers of a silence. */
export interface Matcher {
  name: string;
  value: string;
  isRegex: boolean;
  isEqual: boolean;
}

/** As in Alertmanager, a backslash before any other character stands for itself. */
const unescaped = (text: string): string =>
  text.replace(/\\(["'\\n])/g, (_, escaped: string) => (escaped === 'n' ? '\n' : escaped));

/**
 * Reads a matcher and puts the values into it. Throws `TemplateError`.
 * Alertmanager would take single quotes for a part of the value, and such a matcher would quietly match no alert.
 */
export function fillMatcher(template: string, values: Values): Matcher {
  const [, name, operator, double, single, raw, bare] = MATCHER.exec(template) ?? [];
  if (!name || !operator)
    throw new TemplateError(`${shown(template)} is not a matcher. Write one to an item, as in severity="critical".`);
  const isRegex = operator.endsWith('~');
  const value = (raw ?? unescaped(double ?? single ?? bare ?? '')).replace(PLACEHOLDER, (found, key: string) => {
    const text = Object.hasOwn(values, key) ? values[key] : undefined;
    if (text === undefined) throw unknownPlaceholder(found, Object.keys(values));
    return isRegex ? quoteRegex(text) : text;
  });
  return { name, value, isRegex, isEqual: operator.startsWith('=') };
}

/** Writes a matcher as the API's `filter` parameter takes it. */
export function formatMatcher({ name, value, isRegex, isEqual }: Matcher): string {
  const operator = (isEqual ? '=' : '!') + (isRegex ? '~' : isEqual ? '' : '=');
  return `${name}${operator}"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
