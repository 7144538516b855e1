# Put POSTGRES_PASSWORD, REDIS_PASSWORD and DROVER_ADMIN_TOKEN, and your provider's variables, in .env.
# The passwords go into URLs, so keep them to letters and digits: openssl rand -hex 24
name: drover

x-stores: &stores
  REDIS_URL: redis://:${REDIS_PASSWORD:?Set REDIS_PASSWORD}@redis:6379
  DROVER_ADMIN_TOKEN: ${DROVER_ADMIN_TOKEN:?Set DROVER_ADMIN_TOKEN}
  DROVER_CONSOLE_URL: ${DROVER_CONSOLE_URL:-http://127.0.0.1:7420}
  DATABASE_URL: postgresql://drover:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}@postgres:5432/drover

x-image: &image
  build: .
  image: drover:local
  init: true

x-service: &service
  <<: *image
  restart: unless-stopped
  stop_grace_period: 60s
  env_file: [{ path: .env, required: false }]
  environment: *stores
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:7420/readyz').then((answer) => process.exit(answer.ok ? 0 : 1))"]
    interval: 10s

services:
  api:
    <<: *service
    command: [serve, --role, api, --host, 0.0.0.0]
    ports: ["127.0.0.1:7420:7420"]

  worker:
    <<: *service
    command: [serve, --role, worker, --host, 0.0.0.0, --port, "7420"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: drover
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, drover]
      interval: 3s
      retries: 20

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?Set REDIS_PASSWORD}", --maxmemory-policy, noeviction, --appendonly, "yes"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set REDIS_PASSWORD}
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 3s
      retries: 20

  # docker compose --profile simulator up simulator rehearsal
  # The simulator listens on loopback only, so a Drover of its own shares its network. It sees no real credential or database.
  simulator:
    <<: *image
    profiles: [simulator]
    command: [simulate, --port, "7421", --speed, "60"]
    ports: ["127.0.0.1:7430:7420"]

  rehearsal:
    <<: *image
    profiles: [simulator]
    network_mode: service:simulator
    depends_on: [simulator]
    environment:
      DROVER_ADMIN_TOKEN: ${DROVER_ADMIN_TOKEN:?Set DROVER_ADMIN_TOKEN}
      IBMCLOUD_API_KEY: simulated-ibm-api-key
      IBMCLOUD_CS_API_ENDPOINT: http://127.0.0.1:7421/global
      IBMCLOUD_IAM_API_ENDPOINT: http://127.0.0.1:7421
      RANCHER_URL: http://127.0.0.1:7421
      RANCHER_TOKEN_KEY: "token-sim:simulated-rancher-secret"

volumes:
  postgres:
  redis:
