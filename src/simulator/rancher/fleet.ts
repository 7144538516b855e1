import type { Role } from './objects.js';
import type { RancherSpec } from './spec.js';

const roles: Role[] = ['etcd', 'control-plane'];

export const builtInClusters = (): RancherSpec[] => [
  {
    name: 'rke2-vsphere',
    pools: [
      { name: 'control', size: 3, roles },
      { name: 'workers', size: 3 },
    ],
    images: ['/dc1/vm/ubuntu-24.04'],
  },
  {
    name: 'rke2-ec2',
    driver: 'Amazonec2',
    pools: [
      { name: 'pool1', size: 3, roles, config: 'shared' },
      { name: 'pool2', size: 2, config: 'shared', labels: { foo: 'bar' } },
      { name: 'pool3', size: 2 },
    ],
    images: ['ami-0bbbbbbbbbbbbbbbb'],
  },
];
