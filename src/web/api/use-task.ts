import { useState } from 'react';
import { type ApiError, asApiError } from './client.js';

interface Task {
  busy: boolean;
  error?: ApiError;
  run: (work: () => Promise<unknown>) => void;
}

/** Runs work that a person starts, one run at a time, and keeps its error to be shown. */
export function useTask(): Task {
  const [state, setState] = useState<Omit<Task, 'run'>>({ busy: false });
  const run: Task['run'] = (work) => {
    if (state.busy) return;
    setState({ busy: true });
    work().then(
      () => setState({ busy: false }),
      (error: unknown) => setState({ busy: false, error: asApiError(error) }),
    );
  };
  return { ...state, run };
}
