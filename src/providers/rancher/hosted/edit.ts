import { z } from 'zod';
import type { KubeNode } from '../../../kubernetes/objects.js';
import { amiOf, kubeletVersionOf } from './groups.js';
import { hasReached } from './versions.js';
import { type Cloud, CLOUDS, type Entry } from './wire.js';

/** A step changes one field of one group. */
export const editSchema = z.object({
  group: z.string(),
  field: z.enum(['version', 'imageId', 'launchTemplate.version']),
  to: z.string(),
});
export type Edit = z.infer<typeof editSchema>;

export function valueOf(cloud: Cloud, entry: Entry | undefined, field: Edit['field']): string | undefined {
  if (field === 'launchTemplate.version') return entry?.launchTemplate?.version?.toString();
  return entry?.[field === 'version' ? CLOUDS[cloud].version : field] ?? undefined;
}

export const meets = ({ field, to }: Edit, value: string | undefined): boolean =>
  field === 'version' ? hasReached(value ?? '', to) : value === to;

export const carries = (cloud: Cloud, entry: Entry | undefined, edit: Edit): boolean =>
  meets(edit, valueOf(cloud, entry, edit.field));

export function edited(cloud: Cloud, entry: Entry, { field, to }: Edit): Entry {
  switch (field) {
    case 'version':
      return { ...entry, [CLOUDS[cloud].version]: to };
    // EKS refuses a version beside a custom AMI, and the operator would pass it on once the AMI's minor differs.
    case 'imageId':
      return { ...entry, imageId: to, version: null };
    case 'launchTemplate.version':
      return { ...entry, launchTemplate: { ...entry.launchTemplate, version: Number(to) } };
  }
}

/** Gives undefined where the user data of a custom AMI leaves the label out. */
export function valueOnNode(node: KubeNode, field: Edit['field']): string | undefined {
  if (field === 'version') return kubeletVersionOf(node);
  return field === 'imageId' ? amiOf(node) : node.metadata.labels?.['eks.amazonaws.com/sourceLaunchTemplateVersion'];
}

export function contradicts(node: KubeNode, edit: Edit): boolean {
  const value = valueOnNode(node, edit.field);
  return value !== undefined && !meets(edit, value);
}

export const describeValue = (field: Edit['field'], value: string | undefined): string =>
  field === 'launchTemplate.version' ? `launch template version ${value ?? 'unknown'}` : (value ?? 'unknown');
