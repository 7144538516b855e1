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

/** Says why the caller's role is not enough for `what`, if it is not. */
export const roleRefusal = (caller: Caller, role: Role, what: string): string | undefined =>
  hasRole(caller, role)
    ? undefined
    : `${what} needs the role ${role}, and ${caller.actor.name} has the role ${caller.role}.`;

/** Lists the names by which a user may refer to a cluster. */
export const namesOf = ({ id, name, connection }: ClusterRef): string[] => [
  name,
  id,
  `${connection}:${name}`,
  `${connection}:${id}`,
];
