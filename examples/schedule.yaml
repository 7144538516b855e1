# yaml-language-server: $schema=../schemas/document.json
# Patch on the second Saturday of each month.
kind: Window
name: patch-night
timezone: America/Chicago
cron: "0 22 * * 6#2"
duration: 6h
---
kind: Schedule
name: monthly-patch
window: patch-night
intent:
  change: { type: patch }
clusters: ["iks-*"]
