import { DroverError, invalidField } from '../../contract/errors.js';
import type { Actor } from '../../contract/event.js';
import { shown } from '../../contract/fields.js';
import { suggest } from '../../contract/nearest.js';
import type { CommandName } from '../../contract/status.js';
import type { Action } from '../../contract/upgrade.js';
import { callsForRevert } from './advice.js';
import { abortConsequence, pauseConsequence, revertConsequence } from './consequences.js';
import type { NodeRef, UpgradeEvent } from './events.js';
import { changedNothing, refOfStep, statusOf, takesNodes, type UpgradeState } from './state.js';
import { WORKLOADS_UNHEALTHY } from './workloads.js';

export interface Command {
  name: CommandName;
  actor: Actor;
  reason?: string;
  node?: string;
  supersededBy?: string;
}

/** The nodes that `skip` can name: those that the halt blames, and then those still to do. */
const skippable = (state: UpgradeState): NodeRef[] => [
  ...(state.halt?.culprits ?? []),
  ...state.remaining.filter(takesNodes).map(refOfStep),
];

const haltedOnWorkloads = ({ halt }: UpgradeState): boolean => halt?.problem.code === WORKLOADS_UNHEALTHY;

/** A node that was proved is done, so skipping it can only mean its workloads. */
function skipsWorkloads(state: UpgradeState, node: string | undefined): boolean {
  if (!haltedOnWorkloads(state)) return false;
  if (node === undefined) return true;
  const { id } = nodeToSkip(state, node);
  return state.active.some(({ step, proved }) => proved && refOfStep(step).id === id);
}

/** The commands that are allowed now, each with its consequence. */
export function actionsOf(state: UpgradeState): Action[] {
  const { ended, halt, pause, abort } = state;
  const blamed = halt?.culprits.length === 1 ? halt.culprits[0]?.name : undefined;
  const open = !ended && !abort;
  const offers: [Action['name'], unknown, string][] = [
    ['approve', open && state.needsApproval, 'Lets the upgrade start, within its windows.'],
    ['pause', open && !halt && !pause, pauseConsequence(state)],
    ['resume', open && !halt && pause, 'Goes on with the next step.'],
    [
      'retry',
      halt,
      'Checks again, and goes on if the cause is fixed. Otherwise it tries the step again, with new deadlines and retries.',
    ],
    [
      'skip',
      open && halt && skippable(state).length > 0,
      haltedOnWorkloads(state)
        ? 'Accepts the workloads as they are, even if they are not Ready, and goes on.'
        : `Leaves ${blamed ?? 'the node you name'} as it is, even if it is down, and goes on. The upgrade no longer waits for it.`,
    ],
    ['abort', !ended && (!abort || halt), abortConsequence(state)],
    ['revert', state.undo && !changedNothing(state), revertConsequence(state)],
  ];
  const actions = offers.flatMap(([name, offered, consequence]) => (offered ? [{ name, consequence }] : []));
  // The command that fits a halt comes first.
  const first = halt && (callsForRevert(state, halt.problem) ? 'revert' : 'retry');
  return actions.sort((a, b) => Number(b.name === first) - Number(a.name === first));
}

/** Says why this actor may not give a command that the upgrade takes, if there is a reason. */
export function refusalOf({ submittedBy }: UpgradeState, name: Action['name'], actor: Actor): string | undefined {
  const isSubmitter = actor.type === submittedBy.type && actor.name === submittedBy.name;
  return name === 'approve' && isSubmitter
    ? `${actor.name} submitted this upgrade, so somebody else has to approve it.`
    : undefined;
}

function nodeToSkip(state: UpgradeState, given: string | undefined): NodeRef {
  const culprits = state.halt?.culprits ?? [];
  const names = [...new Set(skippable(state).map(({ name }) => name))];
  if (given === undefined) {
    if (culprits.length === 1 && culprits[0]) return culprits[0];
    throw invalidField(
      'NODE_REQUIRED',
      '/node',
      `Name the node to skip. ${suggest('', culprits.length > 0 ? culprits.map(({ name }) => name) : names)}`,
    );
  }
  const replaced = state.active.find(({ successor }) => successor === given);
  const node = replaced
    ? refOfStep(replaced.step)
    : skippable(state).find(({ id, name }) => id === given || name === given);
  if (!node)
    throw invalidField(
      'UNKNOWN_NODE',
      '/node',
      `${shown(given)} is not a node that this upgrade waits for. ${suggest(given, names)}`,
    );
  return node;
}

export function decideCommand(
  state: UpgradeState,
  { name, actor, reason, node, supersededBy }: Command,
): UpgradeEvent[] {
  const allowed = actionsOf(state).map((action) => action.name);
  if (!allowed.includes(name)) {
    const status =
      statusOf(state) +
      (state.abort && !state.ended ? ' and being aborted' : state.pause === 'requested' ? ' and about to pause' : '');
    const choices = allowed.length > 0 ? `You can: ${allowed.join(', ')}.` : 'It takes no more commands.';
    throw new DroverError(
      'conflict',
      'NOT_ALLOWED_NOW',
      `Upgrade ${state.id} is ${status}, so "${name}" does not apply. ${choices}`,
    );
  }
  const idle = statusOf(state) !== 'running';
  switch (name) {
    case 'pause':
      return [
        { type: 'PauseRequested', data: { reason } },
        ...(idle ? [{ type: 'UpgradePaused', data: {} } as const] : []),
      ];
    case 'resume':
      return [{ type: 'UpgradeResumed', data: { reason } }];
    case 'retry':
      return [{ type: 'RetryRequested', data: { reason } }];
    case 'skip':
      if (skipsWorkloads(state, node)) return [{ type: 'WorkloadsAccepted', data: { reason } }];
      return [{ type: 'NodeSkipped', data: { node: nodeToSkip(state, node), reason } }];
    case 'abort': {
      const request: UpgradeEvent = { type: 'AbortRequested', data: { reason, supersededBy } };
      return idle && state.holds.length === 0
        ? [request, { type: 'UpgradeEnded', data: { status: 'aborted' } }]
        : [request];
    }
    case 'approve': {
      const refusal = refusalOf(state, name, actor);
      if (refusal) throw new DroverError('forbidden', 'OWN_APPROVAL', refusal);
      return [{ type: 'UpgradeApproved', data: { reason } }];
    }
  }
}
