import type { Part } from '../../contract/changes.js';
import type { FieldError } from '../../contract/problem.js';
import type { ApiError } from '../api/client.js';
import { inViewerZone } from '../ui/time.js';
import { type FormValues, repeatedLabel } from './form-values.js';
import { typesOf } from './offers.js';

type Name = keyof FormValues;
type Pointers = Partial<Record<Name, string>>;
export type Faults = Partial<Record<Name, string>>;

/** The API refused the form when it held these values. */
export interface Refusal {
  of: FormValues;
  error: ApiError;
}

/** Where each field stands in its change. A fault of several fields is shown at the first. */
const IN_CHANGE: Record<Part['type'], Pointers> = {
  'kubernetes-version': { version: '/version', scope: '/scope' },
  patch: { atLeast: '/atLeast' },
  image: { image: '/image', launchTemplateVersion: '/launchTemplateVersion' },
  'kubelet-args': {
    setFlags: '/set',
    removeFlags: '/remove',
    machineSelector: '/machineSelector',
  },
  'node-metadata': {
    setLabels: '/labels/set',
    removeLabels: '/labels/remove',
    setTaints: '/taints/set',
    removeTaints: '/taints/remove',
  },
  recycle: { olderThan: '/olderThan', nodes: '/nodes' },
};
const IN_INTENT: Name[] = ['pools', 'window', 'ticket', 'reason', 'notBefore', 'notAfter'];
const IN_ROLLOUT: Name[] = [
  'maxUnavailable',
  'maxSurge',
  'drain',
  'drainTimeout',
  'nodeTimeout',
  'workloadTimeout',
  'singletons',
  'soak',
  'retries',
];

const changePointersOf = (values: FormValues): [Name, string][] =>
  typesOf(values).flatMap((type, index) => {
    const change = values.type === 'combined' ? `/change/changes/${index}` : '/change';
    return (Object.entries(IN_CHANGE[type]) as [Name, string][]).map(([name, at]): [Name, string] => [
      name,
      change + at,
    ]);
  });

const pointersOf = (values: FormValues): [Name, string][] => [
  ...changePointersOf(values),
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
  [/^Give either olderThan or nodes\./, 'Give an age, such as 30d.'],
  [/^An empty list names no node\..*/, 'Choose at least one node.'],
  [/^Needs two or more changes\..*/, 'Choose two or more.'],
  [/^Is not later than notBefore/, 'Is not later than “Not before”'],
  [/leave (it|the field) out/, 'leave it empty'],
];

const reword = (message: string): string =>
  inViewerZone(REWORDINGS.reduce((text, [api, form]) => text.replace(api, form), message));

const contains = (outer: string, inner: string): boolean => `${inner}/`.startsWith(`${outer}/`);

/** The fields that a fault lies in, and then those that its message names. A change to any of them may mend it. */
function fieldsOf({ pointer, message }: FieldError, values: FormValues): Name[] {
  if (pointer === '/change/changes') return ['parts'];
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
      const fields = fieldsOf(error, refusal.of);
      if (fields[0] && fields.every((name) => values[name] === refusal.of[name]))
        faults[fields[0]] ??= reword(error.message);
    }
  const twice = repeatedLabel(values);
  if (twice) faults[twice.field] = `The label "${twice.label}" is given twice. Remove one.`;
  return faults;
}
