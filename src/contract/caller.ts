import type { ClusterRef } from './cluster.js';
import type { Actor } from './event.js';

export const ROLES = ['viewer', 'operator', 'admin'] as const;
export type Role = (typeof ROLES)[number];

export interface Caller {
  actor: Actor;
  role: Role;
  /** The caller may see and change only clusters that match these patterns. Without them it reaches every cluster. */
  clusters?: string[];
}

export const hasRole = (caller: Pick<Caller, 'role'>, role: Role): boolean =>
  ROLES.indexOf(caller.role) >= ROLES.indexOf(role);

/** Lists the names by which a user may refer to a cluster. */
export const namesOf = ({ id, name, connection }: ClusterRef): string[] => [
  name,
  id,
  `${connection}:${name}`,
  `${connection}:${id}`,
];
