# yaml-language-server: $schema=../schemas/document.json
# The pool carries these, and so does every node now in it.
cluster: rke2-ec2
change:
  type: node-metadata
  labels:
    set:
      example.com/workload: batch
  taints:
    set: ["example.com/workload=batch:PreferNoSchedule"]
pools: [pool3]
