import type { ReactNode } from 'react';
import type { Live } from '../api/use-live.js';
import { Notice } from './notice.js';
import { formatSecond } from './time.js';

/** Shows the loading, error and reconnecting states of anything that is read from the API. */
export function Loaded<Data>({ live, children }: { live: Live<Data>; children: (data: Data) => ReactNode }): ReactNode {
  const { data, error, readAt, refresh } = live;
  const retry = <button onClick={refresh}>Try again</button>;
  return (
    <>
      {error?.mayPass && (
        <div role="status" className="reconnecting">
          <Notice tone="warn" icon="spin" title="Reconnecting…" action={retry}>
            {error.message} {readAt && `This is how things stood at ${formatSecond(readAt)}.`}
          </Notice>
        </div>
      )}
      {error && !error.mayPass && <Notice tone="bad" title={error.message} action={retry} />}
      {data !== undefined && children(data)}
      {data === undefined && !error && (
        <div className="loading" role="status" aria-label="Loading">
          <span />
          <span />
          <span />
        </div>
      )}
    </>
  );
}
