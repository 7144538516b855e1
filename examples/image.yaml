# yaml-language-server: $schema=../schemas/document.json
# Rebuild the workers from another VM template.
cluster: rke2-vsphere
change:
  type: image
  image: /dc1/vm/ubuntu-24.04
pools: [workers]
