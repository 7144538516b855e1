apiVersion: v2
name: drover
description: Upgrades Kubernetes nodes one at a time, with every step on record
version: 0.1.0
appVersion: 0.1.0
