// Finds what in an OpenAPI document would break a program that was written against an earlier one.
const alternativesOf = ({ oneOf, anyOf, nullable }) =>
  (oneOf ?? anyOf)?.map((one) => ({ ...one, nullable: nullable || one.nullable }));

/** A program's request must still be taken. */
function requestBreaks(was, is) {
  const tightened = (key, isTighter) =>
    is[key] !== undefined && (was[key] === undefined || isTighter(was[key], is[key]));
  return [
    ...(was.nullable && !is.nullable ? ['no longer takes null'] : []),
    ...(is.enum && !was.enum ? ['takes only some values'] : []),
    ...[
      ...['minimum', 'minLength', 'minItems'].filter((key) => tightened(key, (old, now) => now > old)),
      ...['maximum', 'maxLength', 'maxItems'].filter((key) => tightened(key, (old, now) => now < old)),
      // A pattern is known to be wider only where it has gained an alternative.
      ...['pattern', 'format'].filter((key) => tightened(key, (old, now) => now !== old && !now.startsWith(`${old}|`))),
    ].map((key) => `has a tighter ${key}`),
    ...(is.required ?? []).filter((name) => !was.required?.includes(name)).map((name) => `now requires ${name}`),
  ];
}

/** What a program reads from an answer must still be there. */
const answerBreaks = (was, is) => [
  ...(is.nullable && !was.nullable ? ['may now be null'] : []),
  ...(was.required ?? []).filter((name) => !is.required?.includes(name)).map((name) => `may now lack ${name}`),
];

function schemaBreaks(was, is, at, ownBreaks) {
  if (!is) return [`${at} is gone`];
  if (alternativesOf(was)) return alternativesOf(was).flatMap((one) => schemaBreaks(one, is, at, ownBreaks));
  if (alternativesOf(is)) {
    const [closest] = alternativesOf(is)
      .map((one) => schemaBreaks(was, one, at, ownBreaks))
      .sort((a, b) => a.length - b.length);
    return closest;
  }
  if (is.type !== undefined && is.type !== was.type) return [`${at} is now of type ${is.type}`];
  const within = (old, now, path) => (typeof old === 'object' ? schemaBreaks(old, now, at + path, ownBreaks) : []);
  return [
    ...ownBreaks(was, is).map((text) => `${at} ${text}`),
    ...(was.enum ?? []).filter((value) => is.enum?.includes(value) === false).map((value) => `${at} has lost ${value}`),
    ...Object.entries(was.properties ?? {}).flatMap(([name, old]) => within(old, is.properties?.[name], `.${name}`)),
    ...within(was.items, is.items, '[]'),
    ...within(was.additionalProperties, is.additionalProperties, '.*'),
  ];
}

const contentBreaks = (was, is, at, ownBreaks) =>
  Object.entries(was?.content ?? {}).flatMap(([type, { schema }]) =>
    schemaBreaks(schema, is?.content?.[type]?.schema, at, ownBreaks),
  );

const parametersOf = ({ parameters }) => ({
  properties: Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
  required: parameters.filter(({ required }) => required).map(({ name }) => name),
});

export const apiBreaks = (released, today) =>
  Object.entries(released.paths).flatMap(([path, operations]) =>
    Object.entries(operations).flatMap(([method, was]) => {
      const route = `${method.toUpperCase()} ${path}`;
      const is = today.paths[path]?.[method];
      if (!is) return [`${route} is gone`];
      return [
        ...schemaBreaks(parametersOf(was), parametersOf(is), `${route} parameters`, requestBreaks),
        ...(is.requestBody?.required && !was.requestBody?.required ? [`${route} now requires a body`] : []),
        ...contentBreaks(was.requestBody, is.requestBody, `${route} body`, requestBreaks),
        ...Object.entries(was.responses).flatMap(([status, answer]) =>
          contentBreaks(answer, is.responses[status], `${route} ${status}`, answerBreaks),
        ),
      ];
    }),
  );
