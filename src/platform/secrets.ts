const SHORTEST_SECRET = 6;
const MOST_PASSING = 200;

const lasting = new Set<string>();
const passing = new Set<string>();

/** From now on `redact` hides this value. A `passing` secret, such as an hour's token, is forgotten in time. */
export function keepSecret<Value extends string | undefined>(
  value: Value,
  life: 'lasting' | 'passing' = 'lasting',
): Value {
  if (!value || value.length < SHORTEST_SECRET) return value;
  if (life === 'lasting') {
    lasting.add(value).add(encodeURIComponent(value));
  } else {
    passing.add(value);
    for (const oldest of passing) if (passing.size > MOST_PASSING) passing.delete(oldest);
  }
  return value;
}

/** For text from outside, such as a provider's error, which may echo what it was sent. */
export function redact(text: string): string {
  let clean = text;
  for (const secret of [...lasting, ...passing]) clean = clean.replaceAll(secret, '[secret]');
  return clean;
}
