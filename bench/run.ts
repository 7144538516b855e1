// npm run bench [-- NAME ...]. Each benchmark has servers of its own, and prints its figures as one line of JSON.
import { cpus, totalmem } from 'node:os';
import { providePrograms } from '../scripts/lib/programs.js';
import { Scope } from '../test/support/processes.js';
import { benchCli, benchReads } from './reads.js';
import { benchCampaign } from './campaign.js';
import { benchDeadProvider } from './dead-provider.js';
import { benchDrain } from './drain.js';
import { benchDrift } from './drift.js';
import { benchFleetModel } from './fleet-model.js';
import { benchLargeCluster } from './large-cluster.js';
import { benchLargeRoll } from './large-roll.js';
import { benchRolls } from './rolls.js';
import { benchTerraformPlan } from './terraform-plan.js';
import { benchWakeUps } from './wake-ups.js';
import { benchWorkloads } from './workloads.js';

const benchmarks = {
  drain: benchDrain,
  workloads: benchWorkloads,
  cli: benchCli,
  reads: benchReads,
  'wake-ups': benchWakeUps,
  'dead-provider': benchDeadProvider,
  'large-cluster': benchLargeCluster,
  'fleet-model': benchFleetModel,
  rolls: benchRolls,
  campaign: benchCampaign,
  drift: benchDrift,
  'terraform-plan': benchTerraformPlan,
  'large-roll': benchLargeRoll,
};
const runnable = Object.keys(benchmarks).filter((name) => name !== 'large-roll' || process.env.BENCH_ETCD);
const names = process.argv.length > 2 ? process.argv.slice(2) : runnable;
const unknown = names.find((name) => !(name in benchmarks));
if (unknown) throw new Error(`There is no benchmark "${unknown}". Choose from ${Object.keys(benchmarks).join(', ')}.`);

process.env.PATH = providePrograms();
console.log(`${cpus().length} x ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`);
for (const name of names) {
  const scope = new Scope();
  const figures = await benchmarks[name](scope).finally(() => scope.close());
  console.log(
    name,
    JSON.stringify(figures, (_key, value) => (typeof value === 'number' ? Number(value.toPrecision(4)) : value)),
  );
}
process.exit();
