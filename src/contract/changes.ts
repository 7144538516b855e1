import { z } from 'zod';
import { duration, fields, name, optional, shown, text } from './fields.js';
import { suggest } from './nearest.js';
import { kubeletArgsChange, nodeMetadataChange } from './node-changes.js';
import { RELATIVE_VERSION } from './versions.js';

const NUMBERED = /^[vV]?\d{1,4}\.\d{1,4}(\.\d{1,6})?([_+-][\w.+-]+)?$/;

const versionLike = (pattern: RegExp, forms: string): z.ZodString =>
  z
    .string({
      error: ({ input }) =>
        typeof input === 'number'
          ? `The number ${input} is ambiguous as a version, since 1.40 and 1.4 are the same number. Write it as text, in quotes.`
          : undefined,
    })
    .trim()
    .max(64)
    .regex(pattern, { error: ({ input }) => `${shown(input)} is not a version. Write it as ${forms}.` })
    .overwrite((value) => value.replace(/^v/i, ''));

const version = versionLike(NUMBERED, '1.35 or 1.35.9');
const targetVersion = versionLike(
  new RegExp(`${NUMBERED.source}|${RELATIVE_VERSION.source}`),
  '1.35 or 1.35.9, or as latest or latest-1 to latest-9',
);

const changes = [
  fields({
    type: z.literal('kubernetes-version'),
    version: targetVersion.describe(
      "A minor such as `1.35`, or for OpenShift `4.21`; on RKE2 and K3s also a release such as `1.34.8+rke2r1`. `latest` is the provider's newest minor, and `latest-1` to `latest-9` are so many minors below it. These become a fixed minor at submission.",
    ),
    scope: optional(z.enum(['all', 'control-plane'])).describe(
      'With `control-plane`, the nodes are left as they are. RKE2 and K3s take only `all`. Default: `all`.',
    ),
  }).describe('The control plane, and then the nodes, run this version of Kubernetes.'),
  fields({
    type: z.literal('patch'),
    atLeast: optional(version).describe(
      'The plan is blocked unless every chosen node can reach this patch or a newer one, such as `1.35.9_1533`.',
    ),
  }).describe('Every node has the newest patch of its own minor.'),
  fields({
    type: z.literal('image'),
    image: optional(text(1000)).describe(
      'A VM template, an AMI or an IBM operating system such as `UBUNTU_24_64`, exactly as the provider names it.',
    ),
    launchTemplateVersion: optional(z.int().min(1)).describe(
      'For an EKS node group on your own launch template: the version to move to. Make that version in AWS first.',
    ),
  })
    .refine(({ image, launchTemplateVersion }) => (image === undefined) !== (launchTemplateVersion === undefined), {
      path: ['image'],
      error: 'Give either image or launchTemplateVersion.',
    })
    .describe('Every node is built from this image. Give either `image` or `launchTemplateVersion`.'),
  kubeletArgsChange,
  nodeMetadataChange,
  fields({
    type: z.literal('recycle'),
    olderThan: optional(duration).describe(
      "Chooses the nodes of the upgrade's pools that are at least this old at submission.",
    ),
    nodes: optional(
      z.array(name).min(1, 'An empty list names no node. Name the nodes, or give olderThan.').max(1000),
    ).describe('Chooses these nodes, by the names that `drover clusters NAME` or `kubectl get nodes` shows.'),
  })
    .refine(({ olderThan, nodes }) => (olderThan === undefined) !== (nodes === undefined), {
      path: ['olderThan'],
      error: 'Give either olderThan or nodes.',
    })
    .describe(
      'The chosen nodes are built anew, with no other change. Give either `olderThan` or `nodes`. It cannot be reverted, and EKS, AKS and GKE do not take it.',
    ),
] as const;

function unknownType(input: unknown, types: string[]): string {
  const { type } = input as { type?: unknown };
  if (type === 'combined') return 'A combined change cannot hold another. List all the changes side by side.';
  if (typeof type === 'string') return `${shown(type)} is not a kind of change. ${suggest(type, types)}`;
  return `Is required. ${suggest('', types)}`;
}

const SINGLE_TYPES = changes.map((change) => change.shape.type.value);

const naming = (types: string[]): z.core.$ZodDiscriminatedUnionParams => ({
  error: (issue) => (issue.code === 'invalid_union' ? unknownType(issue.input, types) : undefined),
});

const partSchema = z.discriminatedUnion('type', changes, naming(SINGLE_TYPES));
/** A change of one kind, which may stand alone or be a part of a combined change. */
export type Part = z.output<typeof partSchema>;

const combinedChange = fields({
  type: z.literal('combined'),
  changes: z
    .array(partSchema)
    .min(2, 'Needs two or more changes. Give a single one as the change itself.')
    .max(SINGLE_TYPES.length, `Has more than ${SINGLE_TYPES.length} changes. Give each type at most once.`)
    .superRefine((parts, context) => {
      const index = parts.findIndex(({ type }, at) => parts.findIndex((other) => other.type === type) < at);
      const message = `${shown(parts[index]?.type)} is given twice. Give each type once, with all that it should change.`;
      if (index >= 0) context.addIssue({ code: 'custom', path: [index, 'type'], message });
    })
    .describe(
      'Two or more changes of the other types, with no type twice. In a campaign or a schedule, a cluster goes without those that are not for its kind.',
    ),
}).describe('All of these changes, in a safe order, with each node disrupted as few times as the provider allows.');

export const changeSchema = z.discriminatedUnion(
  'type',
  [...changes, combinedChange],
  naming([...SINGLE_TYPES, 'combined']),
);
export type Change = z.output<typeof changeSchema>;
export type ChangeOf<Type extends Change['type']> = Extract<Change, { type: Type }>;
