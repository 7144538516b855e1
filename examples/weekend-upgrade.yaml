# yaml-language-server: $schema=../schemas/document.json
# A window, and an upgrade that starts nodes only while it is open.
kind: Window
name: weekend
timezone: Europe/Berlin
days: [sat, sun]
start: "22:00"
end: "04:00"
---
cluster: iks-classic
change:
  type: kubernetes-version
  version: "1.34"
window: weekend
