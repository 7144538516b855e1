import type { ClusterRef } from '../contract/cluster.js';
import { shown } from '../contract/fields.js';

export type Values = Record<string, string>;

export const CLUSTER_PLACEHOLDERS = ['cluster', 'clusterId'];
export const PLACEHOLDER = /\$\{([^}]*)\}/g;

export const valuesOf = ({ name, id }: ClusterRef): Values => ({ cluster: name, clusterId: id });

/** A query or a matcher that cannot be used. Its message is shown at its place in the config file. */
export class TemplateError extends Error {}

export function unknownPlaceholder(found: string, known: string[]): TemplateError {
  const choices = known.map((name) => `\${${name}}`).join(', ');
  return new TemplateError(`${shown(found)} is not known here. Choose one of: ${choices}.`);
}

/** Escapes text so that an RE2 expression, as Prometheus and Alertmanager use, matches it and nothing else. */
export const quoteRegex = (text: string): string => text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');
