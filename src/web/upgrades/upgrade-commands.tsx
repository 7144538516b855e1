import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import type { Action, Upgrade } from '../../contract/upgrade.js';
import { itemPath, send } from '../api/client.js';
import { type Command, commandOf, Commands } from '../ui/confirm.js';
import { RevertPlan } from './revert-plan.js';

/** Offers the commands that the API lists for the upgrade. */
export function UpgradeCommands({ upgrade, onChange }: { upgrade: Upgrade; onChange: () => void }): ReactNode {
  const navigate = useNavigate();
  const namesOf = (status: string): string[] =>
    upgrade.nodes.filter((node) => node.status === status).map(({ name }) => name);

  function command(action: Action): Command {
    const run: Command['run'] = async (body) => {
      const { id } = await send<Upgrade>('POST', `${itemPath('upgrades', upgrade.id)}/${action.name}`, body).finally(
        onChange,
      );
      if (id !== upgrade.id) await navigate(itemPath('upgrades', id));
    };
    // After a halt the command that fits comes first, and only that one stands out.
    if (action.name === 'revert' || action.name === 'retry') {
      const look = upgrade.problem && action === upgrade.actions[0] ? 'primary' : undefined;
      const review: Command['review'] =
        action.name === 'revert' ? (props) => <RevertPlan id={upgrade.id} {...props} /> : undefined;
      return { ...commandOf(action, `the upgrade of ${upgrade.cluster.name}`, run), look, review };
    }
    if (action.name === 'approve')
      return { ...commandOf(action, `the upgrade of ${upgrade.cluster.name}`, run), terms: upgrade.terms };
    if (action.name !== 'skip') return commandOf(action, `the upgrade of ${upgrade.cluster.name}`, run);
    if (upgrade.problem?.code === 'WORKLOADS_UNHEALTHY')
      return commandOf(action, `the wait for the workloads of ${upgrade.cluster.name}`, run);
    const failed = namesOf('failed');
    const nodes = { names: [...failed, ...namesOf('pending')], askAtOnce: failed.length > 1 };
    const unit = upgrade.nodes.some(({ kind }) => kind === 'group') ? 'node group' : 'node';
    return { ...commandOf(action, `a ${unit} of ${upgrade.cluster.name}`, run), nodes };
  }

  return <Commands commands={upgrade.actions.map(command)} />;
}
