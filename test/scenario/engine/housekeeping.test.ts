import { expect, it } from '@jest/globals';
import { putFreeze } from '../../support/calendar.js';
import { addCluster, ADMIN, brokenPromises, PATCH, World } from '../../support/world.js';

const HOLD = { id: 'test', description: 'A hold.', brake: false };
const PREPARE = { key: 'prepare', kind: 'prepare', stage: 'prepare', name: 'Prepare', action: '', from: '', to: '' };

/** Wraps IBM's strategy in one that places a hold, and then replaces a worker in a step of this kind. */
function disruptIn(world, kind) {
  const provider = world.core.clusters.providerOf({ connection: 'ibm' });
  const observe = provider.observe.bind(provider);
  const replaced = () => world.record.calls('replaceWorker').length > 0;
  provider.observe = async (cluster, focus) => {
    const observation = await observe(cluster, focus);
    const strategy = (goal) => {
      const real = observation.strategy(goal);
      return {
        plan: ({ completed }) => ({ steps: completed.length > 0 ? [] : [PREPARE], findings: [] }),
        upkeep: () => (kind === 'idle' ? { ...PREPARE, key: 'upkeep', kind } : undefined),
        next(step, context) {
          if (step.kind === 'prepare')
            return world.isPrepared
              ? { do: 'done', proved: [], places: [HOLD] }
              : { do: 'wait', message: 'Preparing.' };
          if (step.kind !== kind || replaced()) return { do: 'done', proved: [], lifted: [HOLD.id] };
          const own = { ...context, holds: [] };
          return real.next(real.plan(own).steps[0], own);
        },
      };
    };
    return { ...observation, strategy };
  };
}

it.each(['restore', 'idle'])('passes the gate and drains before a disrupting write of a %s step', async (kind) => {
  const world = new World({ fleet: false, lagMs: 5000 });
  addCluster(world.sim, 'one');
  disruptIn(world, kind);
  const id = await world.submit({ cluster: 'one', change: PATCH });
  await world.runFor('1m');
  await putFreeze(world, 'stop');
  world.isPrepared = true;
  await world.runFor('30m');
  expect((await world.get(id)).waitingOn).toMatchObject({ reason: 'FREEZE' });
  expect(world.record.disruptions).toEqual([]);

  await world.core.calendar.deleteFreeze('stop', ADMIN);
  await world.runUntil(() => world.record.disruptions.length > 0);
  expect(brokenPromises(world.record)).toEqual([]);
});
