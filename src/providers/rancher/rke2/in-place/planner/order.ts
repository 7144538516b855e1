// A revert can make the servers due again when Rancher has already begun on a worker. That worker then waits for them.
import { blocker, type Finding } from '../../../../../contract/problem.js';
import type { History } from '../../../../port/index.js';
import type { Machine } from '../../snapshot.js';
import { namesOf } from '../nodes.js';
import type { Handshake } from './handshake.js';
import type { Roll } from './roll.js';
import { tierOf } from './tiers.js';

const isBegun = ({ handshakes }: Roll, { id }: Machine): boolean => handshakes.some(({ machine }) => machine === id);

const isBehind = ({ initNode }: Roll, later: Machine, machine: Machine): boolean =>
  tierOf(later, initNode) > tierOf(machine, initNode);

/** Rancher goes by tier. Within a tier it first finishes the Machine that it has begun, and then goes by name. */
export function inRanchersOrder(machines: Machine[], roll: Roll): Machine[] {
  const rank = (machine: Machine): number => 2 * tierOf(machine, roll.initNode) + (isBegun(roll, machine) ? 0 : 1);
  return machines.toSorted((a, b) => rank(a) - rank(b));
}

/** The handshakes that Rancher can go on with before it has finished this Machine. */
export function handshakesUpTo(roll: Roll, machine: Machine): Handshake[] {
  const behind = roll.snapshot.machines.filter((other) => isBehind(roll, other, machine));
  return roll.handshakes.filter((one) => !behind.some(({ id }) => id === one.machine));
}

/** The nodes that Rancher has taken out of service, and that it goes on with only once it has finished this Machine. */
export const outBehind = (roll: Roll, machine: Machine, due: Machine[]): Machine[] =>
  due.filter((one) => isBehind(roll, one, machine) && isBegun(roll, one));

export function serversFirst(roll: Roll, due: Machine[], { inFlight = [] }: History): Finding[] {
  const out = (due[0] ? outBehind(roll, due[0], due) : []).filter(({ id }) => !inFlight.includes(id));
  if (out.length === 0) return [];
  const ahead = due.filter((machine) => out.some((one) => isBehind(roll, one, machine)));
  const message = `Rancher has taken ${namesOf(out)} out of service, and goes on with it only after restarting ${namesOf(ahead)}. Two nodes would be out at once.`;
  const hint =
    'Accept SERVERS_FIRST if the cluster, and etcd, can spare a second node. Or finish the earlier change first.';
  return [blocker('SERVERS_FIRST', message, hint)];
}
