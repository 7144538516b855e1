# yaml-language-server: $schema=../schemas/document.json
# No node of these clusters is disrupted between the two instants.
kind: Freeze
name: year-end
from: 2030-12-20T00:00:00+01:00
to: 2031-01-04T00:00:00+01:00
clusters: ["iks-*"]
reason: Year-end close
