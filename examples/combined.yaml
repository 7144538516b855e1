# yaml-language-server: $schema=../schemas/document.json
# A new template and a kubelet flag in one roll: each new machine boots with both.
cluster: rke2-vsphere
change:
  type: combined
  changes:
    - { type: image, image: /dc1/vm/ubuntu-24.04 }
    - { type: kubelet-args, set: { max-pods: 200 } }
