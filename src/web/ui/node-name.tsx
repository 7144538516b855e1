import type { ReactNode } from 'react';

const LONGEST = 32;

/** The names of one cluster's nodes differ at their end, so a long one loses its middle. */
function shorten(name: string): string {
  if (name.length <= LONGEST) return name;
  const end = name.slice(-22);
  return `${name.slice(0, 5)}…${/-.{8,}/.exec(end)?.[0] ?? end}`;
}

export function NodeName({ name }: { name: string }): ReactNode {
  return (
    <span className="node-name" title={name}>
      {shorten(name)}
    </span>
  );
}
