import type { FieldError } from '../../contract/problem.js';
import type { ApiError } from '../api/client.js';
import { inViewerZone } from '../ui/time.js';
import { type FormValues, repeatedLabel } from './form-values.js';

type Name = keyof FormValues;
type Pointers = Partial<Record<Name, string>>;
export type Faults = Partial<Record<Name, string>>;

/** The API refused the form when it held these values. */
export interface Refusal {
  of: FormValues;
  error: ApiError;
}

/** Where each field stands in the intent. A fault of several fields is shown at the first. */
const IN_CHANGE: Partial<Record<FormValues['type'], Pointers>> = {
  'kubernetes-version': { version: '/change/version', scope: '/change/scope' },
  patch: { atLeast: '/change/atLeast' },
  image: { image: '/change/image', launchTemplateVersion: '/change/launchTemplateVersion' },
  'kubelet-args': {
    setFlags: '/change/set',
    removeFlags: '/change/remove',
    machineSelector: '/change/machineSelector',
  },
  'node-metadata': {
    setLabels: '/change/labels/set',
    removeLabels: '/change/labels/remove',
    setTaints: '/change/taints/set',
    removeTaints: '/change/taints/remove',
  },
};
const IN_INTENT: Name[] = ['pools', 'window', 'ticket', 'reason', 'notBefore', 'notAfter'];
const IN_ROLLOUT: Name[] = [
  'maxUnavailable',
  'drain',
  'drainTimeout',
  'nodeTimeout',
  'workloadTimeout',
  'singletons',
  'soak',
  'retries',
];

const pointersOf = ({ type }: FormValues): [Name, string][] => [
  ...(Object.entries(IN_CHANGE[type] ?? {}) as [Name, string][]),
  ...IN_INTENT.map((name): [Name, string] => [name, `/${name}`]),
  ...IN_ROLLOUT.map((name): [Name, string] => [name, `/rollout/${name}`]),
];

/** The API speaks to somebody who writes a document. */
const REWORDINGS: [RegExp, string][] = [
  [/Give set, remove or both\./, 'Give one to set or to remove.'],
  [/Give set or remove, under labels or taints\./, 'Give one to set or to remove.'],
  [/is in both set and remove\. Keep it in one: set alone/, 'is both set and removed. Keep one: setting it'],
  [/^An empty list names no pool\..*/, 'Choose at least one pool.'],
  [/^Give either image or launchTemplateVersion\./, 'Give either an image or a launch template version.'],
  [/^Is not later than notBefore/, 'Is not later than “Not before”'],
  [/leave (it|the field) out/, 'leave it empty'],
];

const reword = (message: string): string =>
  inViewerZone(REWORDINGS.reduce((text, [api, form]) => text.replace(api, form), message));

const contains = (outer: string, inner: string): boolean => `${inner}/`.startsWith(`${outer}/`);

/** The fields that a fault lies in, and then those that its message names. A change to any of them may mend it. */
function fieldsOf({ pointer, message }: FieldError, values: FormValues): Name[] {
  const pointers = pointersOf(values);
  const own = pointers.filter(([, at]) => contains(at, pointer) || (pointer !== '' && contains(pointer, at)));
  const named = pointers.filter(([name]) => /[A-Z]/.test(name) && message.includes(name));
  return own.length > 0 ? [...own, ...named].map(([name]) => name) : [];
}

/** Tells whether all that the API refused can be shown at fields. */
export function isAtFields({ of, error }: Refusal): boolean {
  const errors = error.problem?.errors ?? [];
  return errors.length > 0 && errors.every((one) => fieldsOf(one, of).length > 0);
}

/** Says what is wrong with each field. A refusal stands until one of its fields is changed. */
export function faultsOf(values: FormValues, refusal?: Refusal): Faults {
  const faults: Faults = {};
  if (refusal?.of.type === values.type)
    for (const error of refusal.error.problem?.errors ?? []) {
      const fields = fieldsOf(error, values);
      if (fields[0] && fields.every((name) => values[name] === refusal.of[name]))
        faults[fields[0]] ??= reword(error.message);
    }
  const twice = repeatedLabel(values);
  if (twice !== undefined)
    faults[values.type === 'node-metadata' ? 'setLabels' : 'machineSelector'] =
      `The label "${twice}" is given twice. Remove one.`;
  return faults;
}
