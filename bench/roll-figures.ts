import { addCluster, brokenPromises } from '../test/support/world.js';
import { median } from './support.js';

const [NODE_MS, DRAIN_MS] = [360_000, 10_000];
export const NODES = 3;
const LIMIT_MS = NODES * (NODE_MS + DRAIN_MS);
const TERRAFORM_WAIT_MS = 20_000;

/** Clusters of three 6-minute nodes with 10 s drains. Returns their names. */
export function addFleet(sim, size) {
  return Array.from({ length: size }, (_, index) => {
    const { name, kube } = addCluster(sim, `c${index}`);
    kube.podStopMs = DRAIN_MS;
    // With a budget, a node that has gathered two pods would take twice as long.
    kube.workloads[0].budget = undefined;
    return name;
  });
}

/** From the simulator's record, and the states of the upgrades that succeeded. */
export function rollFigures({ record, ibm }, succeeded, { beganAt, callsBefore = 0 }) {
  const rolls = succeeded.map(({ cluster, ended }) => ({
    nodes: record.disruptions.filter((node) => node.cluster === cluster.name),
    endedAt: ended.at,
  }));
  const ratios = rolls.map(({ nodes, endedAt }) => (endedAt - nodes[0].cordonedAt) / LIMIT_MS);
  const gaps = rolls.flatMap(({ nodes }) =>
    nodes.slice(1).map(({ cordonedAt }, index) => cordonedAt - nodes[index].at - NODE_MS),
  );
  return {
    succeeded: succeeded.length,
    brokenPromises: brokenPromises(record).length,
    ofLimit: { median: median(ratios), worst: Math.max(...ratios) },
    readyToCordonMs: {
      median: median(gaps),
      worst: Math.max(...gaps),
      worstOfTerraform: Math.max(...gaps) / TERRAFORM_WAIT_MS,
    },
    allStartedS: (Math.max(...rolls.map(({ nodes }) => nodes[0].cordonedAt)) - beganAt) / 1000,
    answers429: ibm.throttled,
    ibmCallsPerNode: (ibm.requests - callsBefore) / record.disruptions.length,
  };
}
