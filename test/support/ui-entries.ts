/** Rancher's UI saves entries like these: a selector has both its fields, and an entry may have no config. */
export const uiEntries = (pool) => [
  { config: { 'protect-kernel-defaults': false } },
  { machineLabelSelector: { matchLabels: {}, matchExpressions: [{ key: 'gpu', operator: 'Exists', values: [] }] } },
  {
    machineLabelSelector: { matchLabels: { 'rke.cattle.io/rke-machine-pool-name': pool }, matchExpressions: [] },
    config: { 'kubelet-arg': ['v=1'] },
  },
];
