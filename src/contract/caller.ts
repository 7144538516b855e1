import type { ClusterRef } from './cluster.js';
import type { Actor } from './event.js';

export const ROLES = ['viewer', 'operator', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** Who is asking. */
export interface Caller {
  actor: Actor;
  role: Role;
  /** Patterns of the clusters that it may see and change. Absent: all. */
  clusters?: string[];
}

export const hasRole = (caller: Pick<Caller, 'role'>, role: Role): boolean =>
  ROLES.indexOf(caller.role) >= ROLES.indexOf(role);

/** The names by which a user may mean a cluster. */
export const namesOf = ({ id, name, connection }: ClusterRef): string[] => [
  name,
  id,
  `${connection}:${name}`,
  `${connection}:${id}`,
];
