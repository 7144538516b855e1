import { describe, expect, it } from '@jest/globals';
import { renderPodSecurity } from '../../../src/simulator/rancher/pod-security.js';
import { version } from '../../support/world.js';
import { image, leftovers, SERVER, shop } from '../../support/rke2.js';

const CHANGES = [
  { type: 'kubelet-args', set: ['max-pods=200'] },
  { type: 'node-metadata', labels: { set: { tier: 'web' } } },
  version('1.34'),
  image(),
];

const intentFor = (change) => ({ cluster: 'shop', change, ...(!change.version && { pools: ['work'] }) });
const codesOf = async (world, change) => (await world.plan(intentFor(change))).findings.map(({ code }) => code);

/** By default the worker pool has limits that an image swap must patch. */
async function secured(fields = { rollingUpdate: { maxSurge: 2 } }) {
  const made = shop({
    pools: [
      { name: 'control', roles: SERVER },
      { name: 'work', size: 2, fields },
    ],
  });
  const { world, cluster, site } = made;
  site.podSecurityTemplates.set('strict', 'enforce: baseline');
  cluster.edit((spec) => {
    spec.defaultPodSecurityAdmissionConfigurationTemplateName = 'strict';
    renderPodSecurity(site.podSecurityTemplates)(cluster.object);
  });
  await world.runFor('10m');
  world.record.disruptions.length = 0;
  return made;
}

describe('a cluster that names a pod security template', () => {
  it.each(CHANGES)('warns of a $type change, and finishes it while the template is as it was', async (change) => {
    const { world } = await secured();
    expect(await codesOf(world, change)).toContain('POD_SECURITY_TEMPLATE');
    expect(await world.roll(intentFor(change))).toMatchObject({ status: 'succeeded' });
  });

  it.each(CHANGES)('halts a $type change whose patch renders an edited template, until a retry', async (change) => {
    const { world, cluster, site, record } = await secured();
    site.podSecurityTemplates.set('strict', 'enforce: restricted');
    const { id, problem } = await world.roll(intentFor(change));
    expect(problem).toMatchObject({ code: 'POD_SECURITY_CHANGED', message: expect.stringContaining('strict') });
    expect(record.disruptions.filter(({ node }) => node.includes('work'))).toEqual([]);

    await world.runFor('10m');
    await world.command(id, 'retry');
    expect(await world.settle(id)).toMatchObject({ status: 'succeeded' });
    expect(leftovers(cluster)).toEqual([]);
  });

  it('says nothing of an image swap that leaves the Cluster alone', async () => {
    const { world, site } = await secured({});
    site.podSecurityTemplates.set('strict', 'enforce: restricted');
    expect(await codesOf(world, image())).not.toContain('POD_SECURITY_TEMPLATE');
    expect(await world.roll(intentFor(image()))).toMatchObject({ status: 'succeeded' });
  });

  it("does not blame its patch for somebody else's later edit of the files", async () => {
    const { world, cluster } = await secured();
    const id = await world.submit(intentFor(image()));
    await world.runUntil(() => cluster.lifecycle.built === 1);
    cluster.edit(({ rkeConfig }) => rkeConfig.machineSelectorFiles.unshift({ fileSources: [] }));
    expect(await world.settle(id)).toMatchObject({ status: 'succeeded' });
  });

  it('passes on the refusal when the template is gone', async () => {
    const { world, site } = await secured();
    site.podSecurityTemplates.clear();
    expect((await world.roll(intentFor(image()))).problem).toMatchObject({
      code: 'REQUEST_REFUSED',
      message: expect.stringContaining('"strict" not found'),
    });
  });
});
