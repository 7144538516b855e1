# yaml-language-server: $schema=../schemas/document.json
# The newest patch for one pool, with ten healthy minutes after each node.
cluster: iks-vpc
change:
  type: patch
pools: [edge]
rollout:
  drainTimeout: 30m
  soak: 10m
