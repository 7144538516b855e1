# yaml-language-server: $schema=../schemas/document.json
# The control plane, then every node, one at a time.
cluster: iks-vpc
change:
  type: kubernetes-version
  version: "1.34"
ticket: CHG-1234
reason: Quarterly upgrade
