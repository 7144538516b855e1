import { execFileSync } from 'node:child_process';
import { beforeAll, expect, it } from '@jest/globals';
import { gatesInHelp, refusalOf } from '../../scripts/lib/kubelet-gates.js';
import { minorNumber } from '../../src/providers/kit/versions.js';
import { checkFlags, flagsOfMinor } from '../../src/providers/rancher/rke2/in-place/flag-checks.js';
import { KUBELET_GATES } from '../../src/providers/rancher/rke2/in-place/kubelet-gate-table.js';
import { describeWith, findProgram } from '../support/processes.js';

const VALUES = [
  ...[
    '',
    'true',
    'yes',
    '1',
    '-1',
    '1.5',
    '08',
    '0x1f',
    '+1',
    '4294967296',
    '90s',
    '1Gi',
    '10.0.0.1',
    'a,b',
    'a"b',
    '"a,b",c',
  ],
  ...['a=1', 'a=b,', 'a=b=c', 'a<1', 'a:b', 'a=b:NoSchedule', 'a:NoSchedule,b', 'a b=c', 'AllBeta=true=1'],
  ...['0:memory=1Gi', '0:memory=1Gi,hugepages-2Mi=4Mi;1:memory=1Gi', '0:cpu=1', '0:memory=lots'],
];

// The kubelet only parses its flags here: it is given a config file that does not exist, and stops there.
describeWith('kubelet')('the real kubelet', () => {
  const kubelet = findProgram('kubelet');
  const print = (flag) => execFileSync(kubelet, [flag], { encoding: 'utf8' });
  let minor;
  beforeAll(() => void (minor = minorNumber(print('--version').split(' ')[1])));
  const isAccepted = (flag) => checkFlags([flag], minor).every(({ severity }) => severity !== 'blocker');

  it.each([true, false])('parses every feature gate that a plan lets be %s', (value) => {
    const names = new Set([...KUBELET_GATES.map(([name]) => name), 'NoSuchGate']);
    const accepted = [...names].map((name) => `feature-gates=${name}=${value}`).filter(isAccepted);
    expect(accepted.length).toBeGreaterThan(100);
    expect(refusalOf(kubelet, accepted)).toBeUndefined();
  });

  it('offers no feature gate that a plan refuses', () => {
    const refused = gatesInHelp(print('--help')).filter(
      (name) => ![true, false].some((value) => isAccepted(`feature-gates=${name}=${value}`)),
    );
    expect(refused).toEqual([]);
  });

  it.each(VALUES)('parses every flag that a plan lets be "%s"', (value) => {
    const accepted = [...flagsOfMinor(minor).keys()].map((name) => `${name}=${value}`).filter(isAccepted);
    expect(refusalOf(kubelet, accepted)).toBeUndefined();
  });

  it.each([
    'eviction-hard=memory.available<200Mi,nodefs.available<5%',
    'eviction-soft-grace-period=memory.available=1m30s',
    'feature-gates=SidecarContainers=true, AllAlpha=false',
    'node-labels=tier=web,example.com/empty=',
    'register-with-taints=gpu=true:NoSchedule,spot:NoExecute',
    'reserved-memory=0:memory=1Gi,hugepages-2Mi=4Mi;1:memory=1Gi',
    'manifest-url-header=a:b,a:c',
    'vmodule=kubelet*=4',
    'log-text-info-buffer-size=64Ki',
  ])('parses %s, and so does a plan', (flag) => {
    expect({ accepted: isAccepted(flag), refusal: refusalOf(kubelet, [flag]) }).toEqual({ accepted: true });
  });
});
