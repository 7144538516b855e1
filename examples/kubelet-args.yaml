# yaml-language-server: $schema=../schemas/document.json
# A value is never split, so it may hold commas.
cluster: rke2-vsphere
change:
  type: kubelet-args
  set:
    max-pods: 150
    system-reserved: cpu=250m,memory=512Mi
pools: [workers]
