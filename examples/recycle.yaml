# yaml-language-server: $schema=../schemas/document.json
# New machines in place of the workers that are older than 30 days.
cluster: rke2-vsphere
change:
  type: recycle
  olderThan: 30d
pools: [workers]
