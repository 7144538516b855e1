# yaml-language-server: $schema=../schemas/document.json
# One cluster first. After a healthy day and an approval, the others.
kind: Campaign
name: to-1-34
intent:
  change: { type: kubernetes-version, version: "1.34" }
waves:
  - { name: canary, clusters: [iks-classic], soak: 24h }
  - { name: rest, clusters: ["iks-*", "rke2-*"], concurrency: 2, approval: required }
