// What a script may type, and what would break a script that was written against a release.
const valueOf = ({ required, optional }) => (required ? 'required' : optional ? 'optional' : 'none');

/** Every command under this one by its words, with what a script may give it. */
export function commandsOf(command, words = []) {
  const own = {
    arguments: command.registeredArguments.map(({ required, variadic, argChoices }) => ({
      required,
      variadic,
      choices: argChoices,
    })),
    flags: Object.fromEntries(
      command.options.flatMap((option) =>
        [option.short, option.long]
          .filter(Boolean)
          .map((flag) => [flag, { value: valueOf(option), mandatory: option.mandatory, choices: option.argChoices }]),
      ),
    ),
  };
  return Object.assign(
    { [['drover', ...words].join(' ')]: own },
    ...command.commands.flatMap((child) =>
      [child.name(), ...child.aliases()].map((name) => commandsOf(child, [...words, name])),
    ),
  );
}

const lostChoices = (was, is) =>
  is.choices ? (was.choices ?? ['any value']).filter((one) => !is.choices.includes(one)) : [];

function argumentBreaks(was, is) {
  if (!is) return ['is gone'];
  if (!was) return is.required ? ['is new and required'] : [];
  return [
    ...(is.required && !was.required ? ['has become required'] : []),
    ...(was.variadic && !is.variadic ? ['no longer takes several values'] : []),
    ...lostChoices(was, is).map((choice) => `no longer takes ${choice}`),
  ];
}

function flagBreaks(was, is) {
  if (!is) return ['is gone'];
  if (is.mandatory && !was?.mandatory) return ['has become mandatory'];
  if (!was) return [];
  if (is.value !== was.value) return ['takes its value in another way'];
  return lostChoices(was, is).map((choice) => `no longer takes ${choice}`);
}

const compare = (was, is, breaksOf, label) =>
  Object.keys({ ...was, ...is }).flatMap((key) => breaksOf(was[key], is[key]).map((text) => `${label(key)} ${text}`));

export const cliBreaks = (released, today) =>
  Object.entries(released).flatMap(([command, was]) => {
    const is = today[command];
    if (!is) return [`${command} is gone`];
    return [
      ...compare(was.arguments, is.arguments, argumentBreaks, (index) => `${command}: argument ${Number(index) + 1}`),
      ...compare(was.flags, is.flags, flagBreaks, (flag) => `${command} ${flag}`),
    ];
  });
