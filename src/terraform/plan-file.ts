import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { z } from 'zod';
import { DroverError } from '../contract/errors.js';
import { parseJson } from '../platform/json.js';
import { withHiddenUnknowns, withUnknowns } from './unknowns.js';
import { at, isObject, itemsOf, textOf } from './values.js';

/** Node holds no longer text than this. */
export const LARGEST_PLAN_BYTES = 500 * 1024 * 1024;
const MAKE_IT = 'Make the right file with: terraform plan -out plan.out && terraform show -json plan.out > plan.json';
const COVERED = /^(rancher2_(cluster|machine_config)|ibm_container)/;

export interface Resource {
  address: string;
  type: string;
  action: 'none' | 'create' | 'update' | 'replace' | 'delete';
  before: unknown;
  /** Holds `UNKNOWN` wherever a value is not known yet. */
  after: unknown;
  /** Names the attributes that force a replacement. */
  forcedBy: string[];
  /** Holds every text that Terraform marks as sensitive. */
  secrets: Set<unknown>;
  /** This is the address of its module, followed by a dot. It is empty at the root. */
  prefix: string;
  /** These are the expressions of its block in the source. */
  expressions: unknown;
}

const resourceChangeSchema = z.object({
  address: z.string(),
  module_address: z.string().optional(),
  mode: z.string().optional(),
  type: z.string(),
  name: z.string().optional(),
  change: z.looseObject({ actions: z.array(z.string()).min(1) }),
});
type ResourceChange = z.infer<typeof resourceChangeSchema>;

const planSchema = z.object({
  format_version: z.string().regex(/^[01]\./),
  resource_changes: z.array(resourceChangeSchema).nullish(),
});

/** The answer never quotes the file, which may hold secrets. */
function whatItIs(text: string, json: unknown): string | undefined {
  const has = (key: string): boolean => at(json, key) !== undefined;
  if (text.startsWith('PK') || has('encrypted_data')) return 'is a binary or encrypted plan';
  if (/^\s*\{\s*"@(level|message|module)"/.test(text)) return 'is the stream of messages from "plan -json"';
  if (text.trim() === '') return 'is empty';
  if (json === undefined) return 'is not JSON, or is cut short, or has other output around it';
  if (at(json, 'errored') === true) return 'is of a plan that failed, so it lacks changes';
  if (has('planned_values') || has('resource_changes')) return undefined;
  return has('lineage') || has('values') ? 'is a state, not a plan' : 'is not a Terraform plan';
}

function markedTexts(value: unknown, marks: unknown): unknown[] {
  if (typeof value !== 'object' || value === null) return marks === true && value ? [value, textOf(value)] : [];
  if (!marks) return [];
  return Object.entries(value).flatMap(([key, item]) => markedTexts(item, marks === true || at(marks, key)));
}

function actionOf(actions: string[]): Resource['action'] {
  if (actions.includes('delete')) return actions.includes('create') ? 'replace' : 'delete';
  return (['create', 'update'] as const).find((action) => actions.includes(action)) ?? 'none';
}

function expressionsOf(plan: unknown, { module_address: module = '', type, name }: ResourceChange): unknown {
  const calls = [...module.replace(/\["(\\.|[^"\\])*"\]/g, '').matchAll(/module\.([^.[]+)/g)];
  const path = calls.flatMap(([, call = '']) => ['module_calls', call, 'module']);
  const blocks = itemsOf(at(plan, 'configuration', 'root_module', ...path, 'resources'));
  return at(
    blocks.find((block) => at(block, 'address') === `${type}.${name}`),
    'expressions',
  );
}

function resourceOf(plan: unknown, given: ResourceChange, isUnknown: (reference: string) => boolean): Resource {
  const { address, module_address: module, type, change } = given;
  const { before, after } = change;
  const prefix = module ? `${module}.` : '';
  const action = actionOf(change.actions);
  const expressions =
    type.startsWith('rancher2_cluster') && action === 'update' ? expressionsOf(plan, given) : undefined;
  const marked = withUnknowns(after, change.after_unknown);
  return {
    address,
    type,
    action,
    before,
    after: withHiddenUnknowns(before, marked, expressions, (reference) => isUnknown(prefix + reference)),
    forcedBy: itemsOf(change.replace_paths).flatMap((path) => textOf(at(path, 0)) ?? []),
    secrets: new Set([...markedTexts(before, change.before_sensitive), ...markedTexts(after, change.after_sensitive)]),
    prefix,
    expressions,
  };
}

/** A plan made with -target lists no change for the other resources, but its state holds them. */
function unchangedIn(module: unknown): ResourceChange[] {
  const own = itemsOf(at(module, 'resources'))
    .filter(isObject)
    .flatMap(({ values, sensitive_values: marks, ...rest }) => {
      const change = { actions: ['no-op'], before: values, after: values, before_sensitive: marks };
      return resourceChangeSchema.safeParse({ ...rest, change }).data ?? [];
    });
  return [...own, ...itemsOf(at(module, 'child_modules')).flatMap(unchangedIn)];
}

/** Reads the Rancher and IBM resources from what `terraform show -json` prints for a plan. */
export function readPlan(bytes: Uint8Array, source: string): Resource[] {
  const refusal = (fault: string): DroverError =>
    new DroverError('invalid', 'NOT_A_TERRAFORM_PLAN', `${source} ${fault}. ${MAKE_IT}`);
  if (bytes.length > LARGEST_PLAN_BYTES)
    throw new DroverError('too-large', 'FILE_TOO_LARGE', `${source} is larger than the limit of 500 MiB.`);
  const text = legacyHookDecode(bytes);
  const plan = parseJson(text);
  const fault = whatItIs(text, plan);
  if (fault) throw refusal(fault);
  const { data, error } = planSchema.safeParse(plan);
  if (error) throw refusal(`is not a plan in a format that Drover knows (see ${error.issues[0]?.path.join('.')})`);
  const changes = data.resource_changes ?? [];
  const planned = new Map(changes.map(({ address, change }) => [address, change]));
  const isUnknown = (reference: string): boolean => {
    const [, address = '', attribute = ''] = /^(.*)\.(\w+)$/.exec(reference) ?? [];
    return at(planned.get(address), 'after_unknown', attribute) === true;
  };
  const others = unchangedIn(at(plan, 'prior_state', 'values', 'root_module'));
  return [...changes, ...others.filter(({ address }) => !planned.has(address))]
    .filter(({ mode, type }) => mode !== 'data' && COVERED.test(type))
    .map((change) => resourceOf(plan, change, isUnknown));
}
