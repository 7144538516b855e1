import { z } from 'zod';
import { outsideText } from '../platform/outside-text.js';
import { type Endpoint, EndpointError } from './endpoint.js';
import type { Verdict } from './verdict.js';

export interface Bounds {
  min?: number;
  max?: number;
}

const sampleSchema = z.tuple([z.number(), z.string()]);
const answerSchema = z.object({
  status: z.literal('success'),
  warnings: z.array(z.string()).nullish(),
  data: z.discriminatedUnion('resultType', [
    z.object({
      resultType: z.literal('vector'),
      // A native histogram has no value.
      result: z
        .array(z.object({ metric: z.record(z.string(), z.string()), value: sampleSchema.optional() }))
        .nullable(),
    }),
    z.object({ resultType: z.literal('scalar'), result: sampleSchema }),
    z.object({ resultType: z.enum(['matrix', 'string']) }),
  ]),
});

interface Series {
  labels: Record<string, string>;
  value: number;
}

const numberOf = (text = ''): number => Number.parseFloat(text.replace('Inf', 'Infinity'));

async function seriesOf(endpoint: Endpoint, query: string): Promise<Series[]> {
  const { data, warnings } = await endpoint.get('/api/v1/query', [['query', query]], answerSchema);
  // Thanos and remote read report a store that is down as a warning. Remarks on the query itself begin with "PromQL".
  const gap = warnings?.find((warning) => !warning.startsWith('PromQL '));
  if (gap) throw new EndpointError(`the answer may be partial: ${outsideText(gap)}`);
  if (data.resultType === 'scalar') return [{ labels: {}, value: numberOf(data.result[1]) }];
  if (data.resultType !== 'vector')
    throw new EndpointError(`the query gives a ${data.resultType}, not an instant vector or a scalar`);
  return (data.result ?? []).map(({ metric, value }) => ({ labels: metric, value: numberOf(value?.[1]) }));
}

function describeBounds({ min, max }: Bounds): string {
  if (min === undefined) return `at most ${max}`;
  return max === undefined ? `at least ${min}` : `from ${min} to ${max}`;
}

function describeSeries({ labels }: Series, among: number): string {
  const pairs = Object.entries(labels).filter(([name]) => name !== '__name__');
  const text = pairs.map(([name, value]) => `${name}="${value}"`).join(', ');
  return among > 1 ? ` for {${outsideText(text)}}, the worst of ${among} series` : '';
}

/** Passes only if the query gives data and every series is within the bounds. Throws `EndpointError`. */
export async function askPrometheus(endpoint: Endpoint, query: string, bounds: Bounds): Promise<Verdict> {
  const { min = -Infinity, max = Infinity } = bounds;
  const all = await seriesOf(endpoint, query);
  const isWithin = ({ value }: Series): boolean => value >= min && value <= max;
  const excess = ({ value }: Series): number => Math.max(min - value, value - max);
  const outside = all.filter((series) => !isWithin(series));
  const [nearest] = (outside.length > 0 ? outside : all).sort((a, b) => excess(b) - excess(a));
  const worst = outside.find(({ value }) => Number.isNaN(value)) ?? nearest;
  const must = `must be ${describeBounds(bounds)}`;
  if (!worst) return { is: 'unknown', value: null, lead: `the query gives no data, and its value ${must}` };
  const { value } = worst;
  const rounded = Number(value.toPrecision(4));
  // Rounding must not make a value seem to be on the other side of its bound.
  const shown = isWithin({ ...worst, value: rounded }) === isWithin(worst) ? rounded : value;
  return {
    is: Number.isNaN(value) ? 'unknown' : outside.length > 0 ? 'fail' : 'pass',
    value: Number.isFinite(value) ? value : null,
    lead: Number.isNaN(value) ? 'the query gives' : 'the value is',
    detail: `${shown}${describeSeries(worst, all.length)}, and ${must}`,
  };
}
