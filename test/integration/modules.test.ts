import { afterEach, expect, it } from '@jest/globals';
import { NestFactory } from '@nestjs/core';
import { AppModule } from '../../src/app/app.module.js';
import { Database } from '../../src/platform/database/database.js';
import { GATE_ORDER } from '../../src/upgrades/gates/gate.js';
import { dataDirectory } from '../support/data-directory.js';
import { Scope } from '../support/processes.js';
import { World } from '../support/world.js';

const scope = new Scope();
afterEach(() => scope.close());

const registered = ({ gates, rules, dispatcher, calendar, reconciler, scheduleReconciler }) => ({
  gates: gates.gates.map(({ name }) => name).sort(),
  reviews: rules.reviews.map(({ name }) => name),
  approvals: rules.approvals.length,
  reconcilers: Object.fromEntries([...dispatcher.reconcilers].map(([kind, one]) => [kind, one.constructor.name])),
  calendarDependants: calendar.dependants,
  windowUsers: calendar.windowUsers.length,
  callerChecks: scheduleReconciler.callerChecks.length,
  receivesReports: reconciler.onReport !== undefined,
});

it.each(['all', 'api', 'worker'])(
  'gives the role %s the same gates, reviews and reconcilers as the simulation',
  async (role) => {
    const { core, runtime } = new World();
    const settings = { ...runtime.settings, role, dataDir: await dataDirectory(scope) };
    const database = await Database.open(settings, runtime.log);
    scope.defer(() => database.close());
    const root = await AppModule.forRoot(settings, runtime.config, database, runtime.log);
    const app = await NestFactory.create(root, { logger: false, abortOnError: false });
    scope.defer(() => app.close());
    await app.init();

    const real = registered(
      Object.fromEntries(Object.entries(core).map(([name, one]) => [name, app.get(one.constructor)])),
    );
    expect(real).toEqual(registered(core));
    expect(real.gates).toEqual(GATE_ORDER.toSorted());
  },
);
