# yaml-language-server: $schema=../schemas/document.json
# A standing policy for the whole fleet. Each cluster takes the parts that are meant for its kind,
# and one that matches already is only read.
kind: Window
name: policy-weekend
timezone: UTC
cron: "0 20 * * 5"
duration: 48h
---
kind: Schedule
name: fleet-policy
window: policy-weekend
intent:
  change:
    type: combined
    changes:
      # Stay one minor behind the newest, as each provider counts.
      - { type: kubernetes-version, version: latest-1 }
      # Patch weekly.
      - { type: patch }
      # No node older than 30 days: 21, plus the week until the next run, plus the window.
      - { type: recycle, olderThan: 21d }
      # This template and these flags, on RKE2 and K3s.
      - { type: image, image: /dc1/vm/ubuntu-24.04 }
      - { type: kubelet-args, set: { max-pods: 150 } }
waves:
  # One cluster of each kind, since each kind has versions of its own.
  - { name: canary, clusters: [iks-vpc, roks-vpc, rke2-vsphere, eks-managed], soak: 2h }
  - { name: rest, clusters: ["*"], concurrency: 3, tolerate: 10% }
