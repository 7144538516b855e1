import { uiEntries } from '../../support/ui-entries.js';

/**
 * Gives the cluster of an RKE2 scenario what makes a change in place awkward on a real Rancher: selectors from the UI,
 * a Rancher whose snapshot drains, and a worker that is added in mid-roll. Returns what others may do meanwhile.
 */
export function makeAwkward(cluster, dice) {
  cluster.site.version = dice.pick(['v2.11.3', 'v2.15.0']);
  const [fromUi, drains] = [dice.chance(0.5), dice.chance(0.5)];
  cluster.edit(({ rkeConfig }) => {
    // The entry with flags selects no machine, so that this edit restarts none.
    if (fromUi) rkeConfig.machineSelectorConfig = uiEntries('none').slice(1);
    rkeConfig.upgradeStrategy.controlPlaneDrainOptions.enabled = drains;
  });
  const addWorker = () => cluster.edit(() => (cluster.pool('work').quantity = 3));
  // It is listed twice so that it happens as often as all other edits together.
  return [addWorker, addWorker];
}
