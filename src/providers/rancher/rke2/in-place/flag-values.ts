import { isIP } from 'node:net';
import { isLabel, isTaint } from '../../../../contract/node-changes.js';

/** What the kubelet's parser takes as a flag's value. */
interface ValueType {
  wants: string;
  fits: (value: string) => boolean;
}

const BOOLEAN = /^(1|t|T|TRUE|true|True|0|f|F|FALSE|false|False)$/;
const QUANTITY = /^[+-]?(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/;
const CSV_FIELD = /("([^"]|"")*"|[^",]*)/.source;
const CSV = new RegExp(`^${CSV_FIELD}(,${CSV_FIELD})*$`);

/** The pairs of a value such as `a=1,b=2`. The first `=` of each cuts it. */
export const pairsOf = (value: string): [key: string, value: string | undefined][] =>
  value
    .split(',')
    .filter((part) => part !== '')
    .map((part) => {
      const [key = '', ...rest] = part.split('=');
      return [key.trim(), rest.length > 0 ? rest.join('=').trim() : undefined];
    });

export const booleanOf = (value = ''): boolean | undefined => (BOOLEAN.test(value) ? /^[1t]/i.test(value) : undefined);

const whole =
  (bits: number) =>
  (value: string): boolean =>
    /^[+-]?(0[0-7]*|[1-9]\d*|0x[\da-f]+)$/i.test(value) &&
    Math.abs(Number(value.replace(/^[+-]/, ''))) < 2 ** (bits - 1);
const everyPart =
  (pattern: RegExp) =>
  (value: string): boolean =>
    value.split(',').every((part) => part === '' || pattern.test(part));
const everyPair =
  (fits: (key: string, value: string) => boolean) =>
  (text: string): boolean =>
    pairsOf(text).every(([key, value]) => value !== undefined && fits(key, value));

function isReservation(text: string): boolean {
  const [, limits = ''] = /^[+-]?\d+:([^:]+)$/.exec(text) ?? [];
  return limits.split(',').every((limit) => QUANTITY.test(/^(?:memory|hugepages-[^=]*)=(.*)$/.exec(limit)?.[1] ?? ''));
}

const WHOLE_NUMBER = { wants: 'a whole number', fits: whole(32) };
const THRESHOLDS = { wants: 'thresholds such as memory.available<200Mi,nodefs.available<5%', fits: everyPart(/</) };
const OPTION = { wants: 'a pair such as full-pcpus-only=true', fits: (value: string) => value.includes('=') };

const BY_TYPE: Record<string, ValueType> = {
  bool: { wants: 'true or false', fits: (value) => BOOLEAN.test(value) },
  int32: WHOLE_NUMBER,
  Level: { wants: 'a whole number from 0 up', fits: (value) => /^\d{1,9}$/.test(value) },
  int: { ...WHOLE_NUMBER, fits: whole(64) },
  duration: {
    wants: 'a duration such as 90s or 1h30m',
    fits: (value) => /^[+-]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h))+)$/.test(value),
  },
  ip: { wants: 'an IP address', fits: (value) => value === '' || isIP(value) !== 0 },
  quantity: { wants: 'a quantity such as 64Ki', fits: (value) => QUANTITY.test(value) },
  strings: { wants: 'a list such as a,b, with quotes only around a whole item', fits: (value) => CSV.test(value) },
  mapStringBool: { wants: 'pairs such as A=true,B=false', fits: everyPair((_key, value) => BOOLEAN.test(value)) },
  mapStringString: { wants: 'pairs such as cpu=200m,memory=1Gi', fits: everyPair(() => true) },
  colonSeparatedMultimapStringString: { wants: 'pairs such as a:hello,b:world', fits: everyPart(/:/) },
};

/** The flags whose parser asks for more than the type in the kubelet's help says. */
const BY_NAME: Record<string, ValueType> = {
  'eviction-hard': THRESHOLDS,
  'eviction-soft': THRESHOLDS,
  'cpu-manager-policy-options': OPTION,
  'topology-manager-policy-options': { ...OPTION, wants: 'a pair such as prefer-closest-numa-nodes=true' },
  'node-labels': { wants: 'labels such as tier=web,example.com/role=db', fits: everyPair(isLabel) },
  'register-with-taints': {
    wants: 'taints such as gpu=true:NoSchedule,spot:NoExecute',
    fits: (value) => value === '' || value.split(',').every(isTaint),
  },
  'reserved-memory': {
    wants: 'limits for each NUMA node, such as 0:memory=1Gi;1:memory=2Gi',
    fits: (value) => value === '' || value.split(';').every(isReservation),
  },
  vmodule: { wants: 'pairs such as kubelet*=4', fits: everyPart(/^[^=]+=\d{1,9}$/) },
};

export const valueTypeOf = (name: string, type: string): ValueType | undefined => BY_NAME[name] ?? BY_TYPE[type];
