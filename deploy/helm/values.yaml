image:
  repository: "" # Required: where you pushed the image built from the Dockerfile.
  tag: "" # Default: the chart's appVersion.
  pullSecrets: []

# Required: a Secret whose keys become variables. It holds DATABASE_URL, DROVER_ADMIN_TOKEN, the providers' credentials
# and, if you use one, REDIS_URL.
existingSecret: ""

# Variables that are no secret, as a map.
# Set DROVER_CONSOLE_URL here, so that notifications link to the console.
env: {}

# The config file: connections, policies, hooks, notifications, oidc.
config: {}

api:
  replicas: 2
worker:
  replicas: 2

resources:
  requests: { cpu: 100m, memory: 256Mi }
  limits: { memory: 1Gi }

serviceAccountName: default

# For secrets in files, a private CA, or the projected token of an IBM trusted profile.
volumes: []
volumeMounts: []
