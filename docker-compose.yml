# joorsync with PostgreSQL and Temporal on one host. Copy .env.example to .env,
# fill it in, and run: docker compose up --detach --build
#
# Only the webhook port is published beyond loopback. Keep it so: whoever
# reaches Temporal or its UI can start a workflow without a signature.
name: joorsync

x-password: &password ${POSTGRES_PASSWORD:?set it in .env, for example to the output of openssl rand -hex 24}

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # rotates its files

x-setup-job: &setup-job
  image: temporalio/admin-tools:1.32.1
  restart: on-failure:5
  volumes:
    - ./deploy/compose:/setup:ro

services:
  joorsync:
    <<: *service
    build: .
    # It waits for no back end to be healthy: it takes webhooks as soon as either is.
    depends_on: [postgres]
    env_file:
      - path: .env
        required: false
    environment:
      DATABASE_URL: postgres://postgres@postgres/joorsync?sslmode=disable
      INBOX_DATABASE_URL: postgres://postgres@postgres/joorsync_inbox?sslmode=disable
      PGPASSWORD: *password
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: default
      JOORSYNC_LISTEN: :8080
      JOORSYNC_ADMIN_LISTEN: :9090
      JOORSYNC_WATCH_DISK: / # a container's root is on the disk of Docker's volumes, unless you have moved them
    ports:
      - ${WEBHOOK_PORT:-8080}:8080
      - 127.0.0.1:9090:9090
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/readyz"]
      interval: 10s
      timeout: 5s
      start_period: 1m

  postgres:
    <<: *service
    image: postgres:18.6-alpine
    command: [postgres, -c, max_connections=300, -c, shared_buffers=256MB, -c, max_wal_size=2GB]
    shm_size: 256mb
    environment:
      POSTGRES_PASSWORD: *password
    ports:
      - 127.0.0.1:15432:5432
    volumes:
      - postgres:/var/lib/postgresql
      - ./deploy/compose/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    stop_grace_period: 1m
    healthcheck:
      # Over TCP, since the server that runs databases.sql listens on a socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
      interval: 5s
      start_period: 1m

  temporal-schema:
    <<: *setup-job
    command: [sh, /setup/temporal-schema.sh]
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      SQL_PLUGIN: postgres12_pgx
      SQL_HOST: postgres
      SQL_PORT: "5432"
      SQL_USER: postgres
      SQL_PASSWORD: *password

  temporal:
    <<: *service
    image: temporalio/server:1.32.1
    depends_on:
      temporal-schema: {condition: service_completed_successfully}
    environment:
      DB: postgres12_pgx
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: postgres
      POSTGRES_PWD: *password
      NUM_HISTORY_SHARDS: "4" # fixed at the first start
      BIND_ON_IP: 0.0.0.0
      FRONTEND_HTTP_PORT: "0" # off: a web page could reach the HTTP API at the container's address
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/tuning.yaml
      TEMPORAL_ALLOW_NO_AUTH: "true" # hence loopback
      LOG_LEVEL: warn
    ports:
      - 127.0.0.1:7233:7233
    volumes:
      - ./deploy/compose/temporal-tuning.yaml:/etc/temporal/tuning.yaml:ro
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 5s
      start_period: 1m

  temporal-namespace:
    <<: *setup-job
    command: [sh, /setup/temporal-namespace.sh]
    depends_on:
      temporal: {condition: service_healthy}
    environment:
      TEMPORAL_ADDRESS: temporal:7233

  temporal-ui:
    <<: *service
    image: temporalio/ui:2.54.1
    depends_on:
      temporal-namespace: {condition: service_completed_successfully}
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_CSRF_COOKIE_INSECURE: "true" # loopback has no TLS
      TEMPORAL_DISABLE_NEWS_FETCH: "true"
      # Browsers refuse this port, so no web page gets round the guard by the container's address.
      TEMPORAL_UI_PORT: "6000"
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:6000/healthz"]
      interval: 10s
      start_period: 30s

  temporal-ui-guard:
    <<: *service
    image: caddy:2.11.2-alpine
    depends_on: [temporal-ui]
    environment:
      JOORSYNC_TEMPORAL_UI_URL: ${JOORSYNC_TEMPORAL_UI_URL:-http://127.0.0.1:8233}
    ports:
      - 127.0.0.1:8233:8233
    volumes:
      - ./deploy/compose/Caddyfile:/etc/caddy/Caddyfile:ro

volumes:
  postgres:
