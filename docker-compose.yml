# The whole system on one host. docs/deployment.md has the steps:
#   (umask 077; ./run secrets > .env)
#   docker compose up --build --wait
#
# On 127.0.0.1: the orchestrator at 8080, approval at 8081, the gateway at 8082, Kafka at 9092, and
# Jaeger at 16686. The data is in the volumes postgres, kafka and mailbox.
#
# .env may set each variable that is substituted below. Put other settings in a
# docker-compose.override.yml. There is no `env_file`: a service must get only its own keys and its
# own database role.
name: casewright

x-container: &container
  # `setup` builds the image. No registry has it.
  image: casewright:local
  pull_policy: never
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true

x-service: &service
  <<: *container
  restart: unless-stopped
  depends_on:
    setup:
      condition: service_completed_successfully
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - from urllib.request import *; build_opener(ProxyHandler({})).open("http://127.0.0.1:8080/readyz")
    interval: 10s
    timeout: 5s
    start_period: 60s

x-kafka: &kafka
  CASEWRIGHT_KAFKA: kafka:19092
  CASEWRIGHT_KAFKA_USERNAME: casewright
  CASEWRIGHT_KAFKA_PASSWORD: ${KAFKA_PASSWORD:?see docs/deployment.md}

x-settings: &settings
  <<: *kafka
  CASEWRIGHT_RETENTION_DAYS: ${CASEWRIGHT_RETENTION_DAYS:-}
  CASEWRIGHT_OTLP_URL: http://jaeger:4318/v1/traces

services:
  postgres:
    image: postgres:17.6-alpine
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_DB: casewright
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/deployment.md}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, because the server that runs during the first start listens only on a socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, postgres, -d, casewright]
      interval: 5s
      start_period: 60s

  kafka:
    image: apache/kafka:4.1.2
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: SELF
      # The host's users can reach a container's address, so only its own loopback needs no login.
      KAFKA_LISTENERS: INTERNAL://:19092,HOST://:9092,CONTROLLER://127.0.0.1:9093,SELF://127.0.0.1:9094
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,HOST://127.0.0.1:9092,SELF://127.0.0.1:9094
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:SASL_PLAINTEXT,HOST:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT,SELF:PLAINTEXT
      KAFKA_SASL_ENABLED_MECHANISMS: SCRAM-SHA-512
      KAFKA_LISTENER_NAME_INTERNAL_SCRAM___SHA___512_SASL_JAAS_CONFIG: &scram org.apache.kafka.common.security.scram.ScramLoginModule required;
      KAFKA_LISTENER_NAME_HOST_SCRAM___SHA___512_SASL_JAAS_CONFIG: *scram
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "127.0.0.1:9094", --list]
      interval: 15s
      timeout: 20s
      start_period: 60s

  kafka-login:
    image: apache/kafka:4.1.2
    network_mode: service:kafka
    depends_on:
      kafka:
        condition: service_healthy
    environment:
      PASSWORD: ${KAFKA_PASSWORD:?see docs/deployment.md}
    # Piped, because the host's users can see a command's arguments.
    entrypoint:
      - sh
      - -c
      - >-
        echo "SCRAM-SHA-512=password=$$PASSWORD" |
        /opt/kafka/bin/kafka-configs.sh --bootstrap-server 127.0.0.1:9094
        --alter --entity-type users --entity-name casewright --add-config-file /dev/stdin

  jaeger:
    image: jaegertracing/all-in-one:1.76.0
    restart: unless-stopped
    environment:
      COLLECTOR_OTLP_HTTP_HOST_PORT: 0.0.0.0:4318
      # Traces are kept in memory, which has no bound by default.
      MEMORY_MAX_TRACES: 20000
    ports: ["127.0.0.1:16686:16686"]
    healthcheck:
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:14269/"]
      interval: 10s

  setup:
    <<: *container
    build:
      context: .
      dockerfile: deploy/Dockerfile
    command: [setup]
    depends_on:
      postgres:
        condition: service_healthy
      kafka-login:
        condition: service_completed_successfully
    environment:
      <<: *kafka
      CASEWRIGHT_AGENT_POOLS: ${CASEWRIGHT_AGENT_POOLS:-}
      CASEWRIGHT_KEY_LEDGER: ${CASEWRIGHT_KEY_LEDGER:?see docs/deployment.md}
      CASEWRIGHT_ADMIN_DATABASE_URL: postgresql://postgres:${POSTGRES_PASSWORD:?see docs/deployment.md}@postgres:5432/casewright
      CASEWRIGHT_ORCHESTRATOR_DATABASE_URL: postgresql://casewright_orchestrator:${ORCHESTRATOR_PASSWORD:?see docs/deployment.md}@postgres:5432/casewright
      CASEWRIGHT_GATEWAY_DATABASE_URL: postgresql://casewright_gateway:${GATEWAY_PASSWORD:?see docs/deployment.md}@postgres:5432/casewright
      CASEWRIGHT_APPROVAL_DATABASE_URL: postgresql://casewright_approval:${APPROVAL_PASSWORD:?see docs/deployment.md}@postgres:5432/casewright

  orchestrator:
    <<: *service
    command: [serve, orchestrator]
    ports: ["127.0.0.1:8080:8080"]
    environment:
      <<: *settings
      CASEWRIGHT_ORCHESTRATOR_DATABASE_URL: postgresql://casewright_orchestrator:${ORCHESTRATOR_PASSWORD:?see docs/deployment.md}@postgres:5432/casewright
      CASEWRIGHT_KEY_PLAN_REQUESTS: ${CASEWRIGHT_KEY_PLAN_REQUESTS:?see docs/deployment.md}
      CASEWRIGHT_KEY_PROPOSALS: ${CASEWRIGHT_KEY_PROPOSALS:?see docs/deployment.md}
      CASEWRIGHT_KEY_TOOL_COMMANDS: ${CASEWRIGHT_KEY_TOOL_COMMANDS:?see docs/deployment.md}
      CASEWRIGHT_KEY_OBSERVATIONS: ${CASEWRIGHT_KEY_OBSERVATIONS:?see docs/deployment.md}
      CASEWRIGHT_KEY_APPROVAL_REQUESTS: ${CASEWRIGHT_KEY_APPROVAL_REQUESTS:?see docs/deployment.md}
      CASEWRIGHT_KEY_APPROVALS: ${CASEWRIGHT_KEY_APPROVALS:?see docs/deployment.md}
      CASEWRIGHT_KEY_LEDGER: ${CASEWRIGHT_KEY_LEDGER:?see docs/deployment.md}
      # Docker keeps a container's root on the same disk as the volumes.
      CASEWRIGHT_DATABASE_DISK: /
      # Each pool needs a worker of its own: see docs/teams.md.
      CASEWRIGHT_AGENT_POOLS: ${CASEWRIGHT_AGENT_POOLS:-}
      # As clients reach them. Letters' upload links begin with the first.
      CASEWRIGHT_APPROVAL_URL: ${CASEWRIGHT_APPROVAL_URL:-http://127.0.0.1:8081}
      CASEWRIGHT_UPLOAD_URL: ${CASEWRIGHT_UPLOAD_URL:-}
      CASEWRIGHT_MAIL_BY_SMTP: ${CASEWRIGHT_SMTP_URL:+true}
      CASEWRIGHT_GATEWAY_URL: http://127.0.0.1:8082
      CASEWRIGHT_JAEGER_URL: http://127.0.0.1:16686
      CASEWRIGHT_WEBHOOK_NETWORKS: ${CASEWRIGHT_WEBHOOK_NETWORKS:-}

  agent-worker:
    <<: *service
    command: [serve, agent-worker]
    # For a model server on the host. In a container, 127.0.0.1 is the container.
    extra_hosts: ["host.docker.internal:host-gateway"]
    environment:
      <<: *settings
      CASEWRIGHT_KEY_PLAN_REQUESTS: ${CASEWRIGHT_KEY_PLAN_REQUESTS:?see docs/deployment.md}
      CASEWRIGHT_KEY_PROPOSALS: ${CASEWRIGHT_KEY_PROPOSALS:?see docs/deployment.md}
      CASEWRIGHT_MODEL: ${CASEWRIGHT_MODEL:-}
      CASEWRIGHT_FALLBACK_MODEL: ${CASEWRIGHT_FALLBACK_MODEL:-}
      CASEWRIGHT_MODEL_FORMAT: ${CASEWRIGHT_MODEL_FORMAT:-}
      CASEWRIGHT_MODEL_IMAGES: ${CASEWRIGHT_MODEL_IMAGES:-}
      CASEWRIGHT_MODEL_OUTPUT_TOKENS: ${CASEWRIGHT_MODEL_OUTPUT_TOKENS:-}
      CASEWRIGHT_MODEL_PRICE: ${CASEWRIGHT_MODEL_PRICE:-}
      CASEWRIGHT_MODEL_EFFORT: ${CASEWRIGHT_MODEL_EFFORT:-}
      CASEWRIGHT_MODEL_OPTIONS: ${CASEWRIGHT_MODEL_OPTIONS:-}
      CASEWRIGHT_MODEL_CALLS_AT_ONCE: ${CASEWRIGHT_MODEL_CALLS_AT_ONCE:-}
      CASEWRIGHT_TRACE_PROMPTS: ${CASEWRIGHT_TRACE_PROMPTS:-}
      CASEWRIGHT_ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
      CASEWRIGHT_ANTHROPIC_BASE_URL: ${ANTHROPIC_BASE_URL:-}
      CASEWRIGHT_OPENAI_API_KEY: ${OPENAI_API_KEY:-}
      CASEWRIGHT_OPENAI_BASE_URL: ${OPENAI_BASE_URL:-}

  tool-gateway:
    <<: *service
    command: [serve, tool-gateway]
    ports: ["127.0.0.1:8082:8080"]
    volumes:
      - mailbox:/var/lib/casewright/mailbox
      # The embedding model is downloaded to here.
      - cache:/var/lib/casewright/.cache
    # Time to finish a mail: one that is cut off may end as `unknown`.
    stop_grace_period: 30s
    environment:
      <<: *settings
      CASEWRIGHT_GATEWAY_DATABASE_URL: postgresql://casewright_gateway:${GATEWAY_PASSWORD:?see docs/deployment.md}@postgres:5432/casewright
      CASEWRIGHT_KEY_TOOL_COMMANDS: ${CASEWRIGHT_KEY_TOOL_COMMANDS:?see docs/deployment.md}
      CASEWRIGHT_KEY_OBSERVATIONS: ${CASEWRIGHT_KEY_OBSERVATIONS:?see docs/deployment.md}
      CASEWRIGHT_KEY_PROOF: ${CASEWRIGHT_KEY_PROOF:?see docs/deployment.md}
      CASEWRIGHT_MAILBOX: /var/lib/casewright/mailbox
      CASEWRIGHT_SMTP_URL: ${CASEWRIGHT_SMTP_URL:-}
      CASEWRIGHT_MAIL_FROM: ${CASEWRIGHT_MAIL_FROM:-}
      CASEWRIGHT_MAIL_SENDERS: ${CASEWRIGHT_MAIL_SENDERS:-}
      CASEWRIGHT_SMTP_EHLO_NAME: ${CASEWRIGHT_SMTP_EHLO_NAME:-}
      CASEWRIGHT_SMTP_OAUTH_URL: ${CASEWRIGHT_SMTP_OAUTH_URL:-}
      CASEWRIGHT_SMTP_OAUTH_CLIENT_ID: ${CASEWRIGHT_SMTP_OAUTH_CLIENT_ID:-}
      CASEWRIGHT_SMTP_OAUTH_CLIENT_SECRET: ${CASEWRIGHT_SMTP_OAUTH_CLIENT_SECRET:-}
      CASEWRIGHT_SMTP_OAUTH_SCOPE: ${CASEWRIGHT_SMTP_OAUTH_SCOPE:-}
      CASEWRIGHT_SMTP_OAUTH_REFRESH_TOKEN: ${CASEWRIGHT_SMTP_OAUTH_REFRESH_TOKEN:-}
      CASEWRIGHT_IMAP_URL: ${CASEWRIGHT_IMAP_URL:-}
      CASEWRIGHT_MAIL_TENANT: ${CASEWRIGHT_MAIL_TENANT:-}
      CASEWRIGHT_S3_URL: ${CASEWRIGHT_S3_URL:-}
      CASEWRIGHT_S3_BUCKET: ${CASEWRIGHT_S3_BUCKET:-}
      CASEWRIGHT_S3_REGION: ${CASEWRIGHT_S3_REGION:-}
      CASEWRIGHT_S3_ACCESS_KEY_ID: ${CASEWRIGHT_S3_ACCESS_KEY_ID:-}
      CASEWRIGHT_S3_SECRET_ACCESS_KEY: ${CASEWRIGHT_S3_SECRET_ACCESS_KEY:-}

  approval:
    <<: *service
    command: [serve, approval]
    ports: ["127.0.0.1:8081:8080"]
    environment:
      <<: *settings
      CASEWRIGHT_APPROVAL_DATABASE_URL: postgresql://casewright_approval:${APPROVAL_PASSWORD:?see docs/deployment.md}@postgres:5432/casewright
      CASEWRIGHT_KEY_APPROVAL_REQUESTS: ${CASEWRIGHT_KEY_APPROVAL_REQUESTS:?see docs/deployment.md}
      CASEWRIGHT_KEY_APPROVALS: ${CASEWRIGHT_KEY_APPROVALS:?see docs/deployment.md}
      CASEWRIGHT_KEY_PROOF: ${CASEWRIGHT_KEY_PROOF:?see docs/deployment.md}
      CASEWRIGHT_APPROVAL_WEBHOOK_URL: ${CASEWRIGHT_APPROVAL_WEBHOOK_URL:-}
      # The console calls these two, and vouches for its reviewer with the keys above.
      CASEWRIGHT_API_URL: http://orchestrator:8080
      CASEWRIGHT_GATEWAY_URL: http://tool-gateway:8080
      # As browsers reach them.
      CASEWRIGHT_APPROVAL_URL: ${CASEWRIGHT_APPROVAL_URL:-http://127.0.0.1:8081}
      CASEWRIGHT_JAEGER_URL: http://127.0.0.1:16686
      CASEWRIGHT_TRUSTED_PROXIES: ${CASEWRIGHT_TRUSTED_PROXIES:-}
      CASEWRIGHT_OIDC_ISSUER: ${CASEWRIGHT_OIDC_ISSUER:-}
      CASEWRIGHT_OIDC_CLIENT_ID: ${CASEWRIGHT_OIDC_CLIENT_ID:-}
      CASEWRIGHT_OIDC_CLIENT_SECRET: ${CASEWRIGHT_OIDC_CLIENT_SECRET:-}

volumes:
  postgres:
  kafka:
  mailbox:
  cache:
