import type { ReactNode } from 'react';
import type { SourceChange } from '../../contract/plan.js';

const shown = (value: unknown): string => (value === undefined || value === null ? 'unset' : JSON.stringify(value));

export function SourceChanges({ changes }: { changes: (SourceChange & { cluster?: string })[] }): ReactNode {
  return (
    <ul className="source-changes">
      {changes.map(({ cluster, resource, attribute, from, to }, index) => (
        <li key={index}>
          <span className="muted">{cluster ? `${cluster}: ${resource}` : resource}</span>
          <span>
            {attribute}: <del>{shown(from)}</del> → <ins>{shown(to)}</ins>
          </span>
        </li>
      ))}
    </ul>
  );
}
