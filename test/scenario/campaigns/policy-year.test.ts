import { readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { parseDocumentFile } from '../../../src/cli/document-file.js';
import { windowSchema } from '../../../src/contract/calendar.js';
import { scheduleSchema } from '../../../src/contract/campaign.js';
import { validate } from '../../../src/contract/validate.js';
import { kubelets } from '../../support/hosted.js';
import { IKS, ROKS } from '../../support/ibm.js';
import { SERVER } from '../../support/in-place.js';
import * as releases from '../../support/releases.js';
import { ADMIN, brokenPromises, World } from '../../support/world.js';

const { minorOf } = releases;
const DAY_MS = 86_400_000;
const MINUTE_MS = 60_000;
const TEMPLATE = '/dc1/vm/ubuntu-24.04';
const unique = (values) => [...new Set(values)];
const oneBehind = (minors) => unique(minors).sort().at(-2);

/** Each of these gives what a cluster runs and what the policy asks of it, from the simulator alone. */
function ibmCluster({ sim }, name, spec) {
  const cluster = sim.ibm.add({ name, ...spec, pools: [{ name: 'default', zones: ['z1', 'z2'] }] });
  return {
    name,
    kube: cluster.kube,
    runs: () => ({
      master: minorOf(cluster.master.version),
      workers: unique(cluster.liveWorkers.map(({ actual }) => actual)),
    }),
    wanted() {
      const minor = oneBehind([...cluster.releases.keys()]);
      return { master: minor, workers: [cluster.releases.get(minor).worker] };
    },
  };
}

const rancherMinor = (sim) => oneBehind(sim.rancher.inPlace.releases.map(minorOf));

function rke2Cluster({ sim }, name, version) {
  const pools = [{ name: 'control', roles: SERVER }, { name: 'work' }];
  const cluster = sim.rancher.add({ name, version, pools, images: [TEMPLATE] });
  const names = () => cluster.machines().map(({ metadata }) => metadata.name);
  return {
    name,
    kube: cluster.kube,
    runs: () => ({
      versions: unique(names().map((one) => cluster.kube.nodes.get(one).nodeInfo.kubeletVersion)),
      flags: unique(names().flatMap((one) => cluster.planner.kubeletArgs(one))),
      templates: unique(cluster.bootedImages()),
    }),
    wanted: () => ({
      versions: [releases.newestRke2(sim, rancherMinor(sim))],
      flags: ['max-pods=150'],
      templates: [TEMPLATE],
    }),
  };
}

function eksCluster({ sim }, name) {
  const { cloud } = sim.rancher.hosted.add({ name, provider: 'eks', groups: [{ name: 'general', size: 1 }] });
  return {
    name,
    cloud,
    runs: () => ({ controlPlane: cloud.version, nodes: kubelets({ cloud }).map(minorOf) }),
    wanted: () => ({ controlPlane: rancherMinor(sim), nodes: [rancherMinor(sim)] }),
  };
}

/** Rancher cannot rebuild the nodes of an EKS group, so those have no age to keep. */
const oldestDays = ({ kube }, now) =>
  Math.max(
    0,
    ...[...(kube?.nodes.values() ?? [])].map(({ metadata }) => now - Date.parse(metadata.creationTimestamp)),
  ) / DAY_MS;

/** Gives a function that runs a week with as few reconciles as the timeouts allow, and calls `look` after each. */
function pace(world) {
  let refreshedAt = 0;
  world.sim.fault = (request, serve) => {
    if (request.method === 'PATCH' && /management.cattle.io\/v3\/clusters\/[^/]+$/.test(request.path))
      refreshedAt = world.now;
    return serve();
  };
  return async (look) => {
    const end = world.now + 7 * DAY_MS;
    while (await world.step(end)) {
      look();
      const { length: open } = await world.store.find({ kind: 'upgrade', ended: false });
      // A write to EKS has to follow Rancher's refresh within a minute.
      world.lagMs =
        world.now < refreshedAt + MINUTE_MS ? 8000 : open > 0 ? Math.ceil((4 * MINUTE_MS) / open) : 30 * MINUTE_MS;
    }
    await world.runFor(end - world.now);
  };
}

async function applyExample({ core }) {
  const file = new URL('../../../examples/policy.yaml', import.meta.url);
  const [window, schedule] = parseDocumentFile(readFileSync(file), 'policy.yaml').map(({ body }) => body);
  await core.calendar.putWindow(window.name, validate(windowSchema, window), ADMIN);
  await core.schedules.put(schedule.name, validate(scheduleSchema, schedule), ADMIN);
}

it('keeps a mixed fleet to examples/policy.yaml for a year, and writes only to clusters that fall short', async () => {
  const world = new World({ fleet: false });
  const { sim, record, store } = world;
  const eks = eksCluster(world, 'eks-managed');
  const fleet = [
    ibmCluster(world, 'iks-vpc', IKS),
    ibmCluster(world, 'prod-iks', IKS),
    ibmCluster(world, 'roks-vpc', ROKS),
    rke2Cluster(world, 'rke2-vsphere', 'v1.34.7+rke2r1'),
    rke2Cluster(world, 'prod-rke2', 'v1.33.11+rke2r1'),
    eks,
  ];
  const byName = (read) => Object.fromEntries(fleet.map((cluster) => [cluster.name, read(cluster)]));
  const runWeek = pace(world);
  await applyExample(world);

  let weeksLeftAlone = 0;
  for (let week = 0; week < 52; week += 1) {
    if (week % 4 === 1) releases.publishIbmPatches(sim);
    if (week % 6 === 2) releases.publishRke2Patches(sim);
    if (week % 17 === 10) releases.publishIbmMinors(sim);
    if (week % 17 === 14) releases.publishRancherMinor(sim, [eks]);
    const writesBefore = record.writes.length;
    // The week begins on a Monday morning, and the window is open from its day 4.5 to its day 6.5.
    const matching = fleet.filter(
      (one) => JSON.stringify(one.runs()) === JSON.stringify(one.wanted()) && oldestDays(one, world.now) + 6.5 < 21,
    );
    const tooOld = new Set();
    await runWeek(() => fleet.forEach((one) => oldestDays(one, world.now) > 30 && tooOld.add(one.name)));

    const written = new Set(record.writes.slice(writesBefore).map(({ cluster }) => cluster));
    const [{ status, state }] = await store.find({ kind: 'campaign', newestFirst: true, limit: 1 });
    expect({
      week,
      run: { status, why: state.halt ?? state.waiting, leftOut: state.waves.flatMap(({ leftOut }) => leftOut) },
      fleet: byName((one) => one.runs()),
      tooOld: [...tooOld],
      writtenInVain: matching.flatMap(({ name }) => (written.has(name) ? name : [])),
    }).toEqual({
      week,
      run: { status: 'succeeded', why: undefined, leftOut: [] },
      fleet: byName((one) => one.wanted()),
      tooOld: [],
      writtenInVain: [],
    });
    weeksLeftAlone += matching.length;
  }

  expect({
    runs: (await store.find({ kind: 'campaign', status: 'succeeded' })).length,
    minors: { iks: fleet[1].runs().master, roks: fleet[2].runs().master, eks: eks.runs().controlPlane },
    // Over a year every node goes out many times.
    broken: brokenPromises({ ...record, undrained: record.undrained, disruptedTwice: [] }),
  }).toEqual({ runs: 52, minors: { iks: '1.38', roks: '4.24', eks: '1.38' }, broken: [] });
  // Otherwise the check for needless writes would have had little to look at.
  expect(weeksLeftAlone).toBeGreaterThan((fleet.length * 52) / 3);
});
