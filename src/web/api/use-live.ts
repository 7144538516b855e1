import { useEffect, useEffectEvent, useState } from 'react';
import { type ApiError, asApiError } from './client.js';

const RETRY_MS = 2000;
/** A read that is slow, as with a large fleet, is repeated less often. */
const REST_PER_READ = 4;

export interface Live<Data> {
  /** The last good answer is kept while `error` is set. */
  data?: Data;
  error?: ApiError;
  readAt?: number;
  refresh: () => void;
}

/** Reads again and again while the page is in view. A new `key` starts from nothing. */
export function useLive<Data>(key: string, read: (last?: Data) => Promise<Data>, everyMs: number): Live<Data> {
  const [stored, setStored] = useState<{ key: string } & Omit<Live<Data>, 'refresh'>>({ key });
  const [round, setRound] = useState(0);
  const state = stored.key === key ? stored : { key };
  const readNow = useEffectEvent(() => read(state.data));

  useEffect(() => {
    let wanted = true;
    let timer: number | undefined;
    const look = async (): Promise<void> => {
      const began = Date.now();
      let restMs = everyMs;
      try {
        const data = await readNow();
        if (wanted) setStored({ key, data, readAt: Date.now() });
        restMs = Math.max(everyMs, Math.min(everyMs * 6, (Date.now() - began) * REST_PER_READ));
      } catch (thrown) {
        const error = asApiError(thrown);
        if (wanted) setStored((last) => ({ ...(last.key === key && last), key, error }));
        if (!error.mayPass) return;
        restMs = Math.min(restMs, RETRY_MS);
      }
      if (wanted) timer = setTimeout(() => document.hidden || void look(), restMs);
    };
    const wake = (): void => {
      if (!document.hidden) setRound((last) => last + 1);
    };
    void look();
    document.addEventListener('visibilitychange', wake);
    return () => {
      wanted = false;
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', wake);
    };
  }, [key, everyMs, round]);

  return { ...state, refresh: () => setRound((last) => last + 1) };
}
