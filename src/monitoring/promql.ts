import { PLACEHOLDER, quoteRegex, TemplateError, unknownPlaceholder, type Values } from './placeholders.js';

/** Comments, the three kinds of string, stray placeholders, regex operators, words, and any other single character. */
const TOKEN = /#.*|"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*'|`[^`]*`|\$\{[^}]*\}|[=!]~|\w+|\S/g;
const ESCAPE_OR_PLACEHOLDER = /\\[^]|\$\{([^}]*)\}/g;

/** What Prometheus takes a string for. A replacement is the third argument of `label_replace`. */
type Place = 'text' | 'regex' | 'replacement';

const ESCAPES: Record<Place, (value: string) => string> = {
  text: (value) => value,
  regex: quoteRegex,
  replacement: (value) => value.replaceAll('$', '$$$$'),
};

/** PromQL refuses an escaped quote of the other kind, a line break and a bare U+FFFD. */
const escapeFor = (quote: string, text: string): string =>
  text
    .replace(/["'\\]/g, (found) => (found === quote || found === '\\' ? `\\${found}` : found))
    .replace(/[\p{Cc}\uFFFD]/gu, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`);

function fillString(literal: string, place: Place, values: Values): string {
  const [quote, content] = [literal.charAt(0), literal.slice(1, -1)];
  const valueOf = (found: string, name: string): string => {
    const value = Object.hasOwn(values, name) ? values[name] : undefined;
    if (value !== undefined) return ESCAPES[place](value);
    // A replacement names the groups of its regex in the same form.
    if (place === 'replacement') return found;
    throw unknownPlaceholder(found, Object.keys(values));
  };
  if (!content.includes('${')) return literal;
  // A raw string cannot hold a backtick, so it becomes a quoted one.
  if (quote === '`') return `"${escapeFor('"', content.replace(PLACEHOLDER, valueOf))}"`;
  const fill = (found: string, name?: string): string =>
    name === undefined ? found : escapeFor(quote, valueOf(found, name));
  return quote + content.replace(ESCAPE_OR_PLACEHOLDER, fill) + quote;
}

/** Puts the values into a query's strings, each escaped for the place where it stands. Throws `TemplateError`. */
export function fillQuery(query: string, values: Values): string {
  const open: { name: string; argument: number }[] = [];
  let previous = '';
  const placeNow = (): Place => {
    const call = open.at(-1);
    const argument = call?.name === 'label_replace' ? call.argument : undefined;
    if (previous === '=~' || previous === '!~' || argument === 4) return 'regex';
    return argument === 2 ? 'replacement' : 'text';
  };
  return query.replace(TOKEN, (token) => {
    if (token.startsWith('#')) return token;
    if (token.startsWith('${')) throw new TemplateError(`Put ${token} inside quotes, as in {cluster="${token}"}.`);
    const filled = /^["'`][^]/.test(token) ? fillString(token, placeNow(), values) : token;
    const call = open.at(-1);
    if (token === '(' || token === '{') open.push({ name: previous, argument: 0 });
    else if (token === ')' || token === '}') open.pop();
    else if (token === ',' && call) call.argument += 1;
    previous = token;
    return filled;
  });
}
