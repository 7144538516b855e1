import type { ReactNode } from 'react';

interface TableProps<Row> {
  rows: Row[];
  keyOf: (row: Row, index: number) => string | number;
  /** The cells are keyed by heading, because on a phone each row becomes a block with the headings as labels. */
  columns: Record<string, (row: Row) => ReactNode>;
}

export function Table<Row>({ rows, keyOf, columns }: TableProps<Row>): ReactNode {
  return (
    <table>
      <thead>
        <tr>
          {Object.keys(columns).map((heading) => (
            <th key={heading} scope="col">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={keyOf(row, index)}>
            {Object.entries(columns).map(([heading, cell]) => (
              <td key={heading} data-label={heading}>
                <div>{cell(row)}</div>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
