import picomatch from 'picomatch';

/** One character or one assertion. Equal ones share an `Atom`, so that it is tested once at each place in the name. */
interface Atom {
  regex: RegExp;
  round: number;
  matched: boolean;
}

/**
 * One state of a nondeterministic automaton. It is passed where its `atom` matches, or always if it has none, and leads
 * to all of `next` at once.
 */
interface State {
  atom: Atom | undefined;
  next: State[];
  /** The last round in which it was entered, which keeps it from being entered twice at one place in the name. */
  round: number;
}
interface Fragment {
  first: State;
  last: State;
}

const OPTIONS = { bash: true, dot: true, nonegate: true, noextglob: true };
/** picomatch's parser steps over the end of such a pattern and never returns. No cluster's name ends like that. */
const OVERRUNS_PARSER = /(\\{4}|:)$/;

const TOKENS = new RegExp(
  [
    // picomatch's own guard against the path segments `.` and `..`.
    /\(\?!(?:\(\?:\^\|\\\/\))?\\\.\{1,2\}\(\?:\\\/\|\$\)\)/,
    // A lookaround with no repetition in it.
    /\(\?<?[=!](?:\\.|[^\\()*+?{[])*\)/,
    /\(\?(?:<?[=!]|:|<\w+>)/,
    /\[(?:\\.|[^\\\]])*\]/,
    /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|.)/,
    /[*+?]\??/,
    /./,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gs',
);
const OPENS_GROUP = /^\((\?:|\?<\w+>)?$/;
const OPENS_LOOKAROUND = /^\(\?<?[=!]$/;

const stateOf = (next: State[] = [], atom?: Atom): State => ({ atom, next, round: 0 });

function repeated({ first, last }: Fragment, quantifier: string): Fragment {
  const after = stateOf();
  last.next.push(after, ...(quantifier.startsWith('?') ? [] : [first]));
  return { first: stateOf(quantifier.startsWith('+') ? [first] : [first, after]), last: after };
}

/** Takes tokens up to the end of the group, and joins them by Thompson's construction. */
function groupOf(tokens: string[], atoms = new Map<string, Atom>()): Fragment {
  const group: Fragment = { first: stateOf(), last: stateOf() };
  let tail = group.first;
  for (let token = tokens.shift(); token !== undefined && token !== ')'; token = tokens.shift()) {
    if (token === '|') {
      tail.next.push(group.last);
      tail = group.first;
      continue;
    }
    let part = OPENS_GROUP.test(token) ? groupOf(tokens, atoms) : atomOf(token, atoms);
    if (/^[*+?]/.test(tokens[0] ?? '')) part = repeated(part, tokens.shift() ?? '');
    tail.next.push(part.first);
    tail = part.last;
  }
  tail.next.push(group.last);
  return group;
}

function atomOf(token: string, atoms: Map<string, Atom>): Fragment {
  const atom = atoms.get(token) ?? { regex: new RegExp(token, 'y'), round: 0, matched: false };
  atoms.set(token, atom);
  const state = stateOf([], atom);
  return { first: state, last: state };
}

let round = 0;

function accepts({ first, last }: Fragment, name: string): boolean {
  const statesAt = [[first]];
  for (let place = 0; place < statesAt.length; place += 1) {
    round += 1;
    const here = statesAt[place] ?? [];
    for (let state = here.pop(); state; state = here.pop()) {
      if (state === last) return true;
      if (state.round === round) continue;
      state.round = round;
      const { atom, next } = state;
      if (atom && atom.round !== round) {
        atom.round = round;
        atom.regex.lastIndex = place;
        atom.matched = atom.regex.test(name);
      }
      if (atom && !atom.matched) continue;
      const there = atom ? (statesAt[atom.regex.lastIndex] ??= []) : here;
      for (const following of next) there.push(following);
    }
  }
  return false;
}

/**
 * picomatch says what a glob means, as a regular expression. JavaScript would run that by backtracking, which takes
 * exponential time on a glob such as `*?*?*?...`. This follows all ways through it at once, so that each of its parts is
 * tried at most once for each character of the name.
 */
export function compileGlob(pattern: string): (name: string) => boolean {
  if (/^[\w:-]+$/.test(pattern)) return (name) => name === pattern;
  if (pattern === '' || OVERRUNS_PARSER.test(pattern)) return () => false;
  const tokens: string[] = picomatch.makeRe(pattern, OPTIONS).source.match(TOKENS) ?? [];
  if (tokens.some((token) => OPENS_LOOKAROUND.test(token))) return () => false;
  const automaton = groupOf(tokens);
  return (name) => accepts(automaton, name);
}
