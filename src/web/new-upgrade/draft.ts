import { useEffect, useState } from 'react';
import { useMe } from '../api/me.js';
import type { FormValues } from './form-values.js';

const KEY = 'drover.draft';

/** Marks this entry of the tab's history, so that a reload finds its draft and a new visit does not. */
function entryId(): string {
  const state = history.state as { draft?: string } | null;
  const draft = state?.draft ?? String(Math.random());
  history.replaceState({ ...state, draft }, '');
  return draft;
}

/** Holds the form's values, and keeps them for their author over a reload or a new sign-in. */
export function useDraft(initial: FormValues): [FormValues, (values: FormValues) => void] {
  const { type, name } = useMe();
  const [id] = useState(() => `${type} ${name} ${entryId()}`);
  const [values, setValues] = useState(() => {
    const saved = JSON.parse(sessionStorage.getItem(KEY) ?? '{}') as Partial<Record<string, FormValues>>;
    return { ...initial, ...saved[id] };
  });
  useEffect(() => sessionStorage.setItem(KEY, JSON.stringify({ [id]: values })), [id, values]);
  return [values, setValues];
}
