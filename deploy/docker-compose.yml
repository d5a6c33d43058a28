name: deskhand

x-application: &application
  image: deskhand:local
  pull_policy: never
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  env_file:
    - path: ${ENV_FILE:-../.env}
      required: false
  environment:
    DESKHAND_DATABASE_URL: postgresql://deskhand:${POSTGRES_PASSWORD:-deskhand}@postgres:5432/deskhand
    DESKHAND_KAFKA__BOOTSTRAP_SERVERS: kafka:9092
    DESKHAND_KAFKA__PARTITIONS: ${DESKHAND_KAFKA__PARTITIONS:-}
    DESKHAND_KAFKA__REPLICATION: ${DESKHAND_KAFKA__REPLICATION:-}
    DESKHAND_DATA_DIR: /data
    DESKHAND_DEMO: ${DESKHAND_DEMO:-false}
    DESKHAND_API_KEY: ${DESKHAND_API_KEY:-}
    DESKHAND_AUTONOMY: ${DESKHAND_AUTONOMY:-}
    DESKHAND_EMBEDDING__MODEL: ${DESKHAND_EMBEDDING__MODEL:-}
    DESKHAND_LLM__BASE_URL: ${DESKHAND_LLM__BASE_URL:-}
    DESKHAND_LLM__MODEL: ${DESKHAND_LLM__MODEL:-}
    DESKHAND_LLM__API_KEY: ${DESKHAND_LLM__API_KEY:-}
    DESKHAND_CONSOLE__JAEGER_URL: ${DESKHAND_CONSOLE__JAEGER_URL:-http://127.0.0.1:16686}
    HF_HOME: /data/huggingface
    OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318
  volumes:
    - data:/data
  depends_on:
    kafka: {condition: service_healthy}
    postgres: {condition: service_healthy}
    jaeger: {condition: service_started}
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - from urllib.request import urlopen; urlopen("http://127.0.0.1:8000/readyz", timeout=4)
    interval: 10s
    timeout: 5s
    start_period: 5m

services:
  gateway:
    <<: *application
    # The one build of the image that all the services run.
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: deskhand serve gateway --host 0.0.0.0 --port 8000
    ports:
      - 127.0.0.1:8000:8000

  orchestrator:
    <<: *application
    command: deskhand serve orchestrator --host 0.0.0.0 --port 8000

  intent:
    <<: *application
    command: deskhand serve intent --host 0.0.0.0 --port 8000

  knowledge:
    <<: *application
    command: deskhand serve knowledge --host 0.0.0.0 --port 8000

  history:
    <<: *application
    command: deskhand serve history --host 0.0.0.0 --port 8000

  orders:
    <<: *application
    command: deskhand serve orders --host 0.0.0.0 --port 8000

  reply:
    <<: *application
    command: deskhand serve reply --host 0.0.0.0 --port 8000

  compliance:
    <<: *application
    command: deskhand serve compliance --host 0.0.0.0 --port 8000

  effects:
    <<: *application
    command: deskhand serve effects --host 0.0.0.0 --port 8000

  review:
    <<: *application
    command: deskhand serve review --host 0.0.0.0 --port 8000
    ports:
      - 127.0.0.1:8001:8000

  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    stop_grace_period: 30s
    # Any KAFKA_* variable replaces the image's whole default configuration.
    environment:
      CLUSTER_ID: ZGVza2hhbmQtY2x1c3Rlcg
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: 1
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS: 1000
      # At a few hundred requests a second, Java's optimising compiler costs more than it saves.
      KAFKA_OPTS: -XX:TieredStopAtLevel=1
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --list, --bootstrap-server, "localhost:9092"]
      interval: 15s
      timeout: 15s
      start_period: 2m

  postgres:
    image: postgres:18
    restart: unless-stopped
    stop_grace_period: 30s
    command: postgres -c max_connections=300
    environment:
      POSTGRES_USER: deskhand
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-deskhand}
      POSTGRES_DB: deskhand
      # Text sorts by code point, as in SQLite, whatever locales the system has.
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale-provider=builtin --builtin-locale=C.UTF-8
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over the Unix socket, this would already pass while the database is being created.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, deskhand]
      interval: 5s
      timeout: 5s
      start_period: 1m

  jaeger:
    image: cr.jaegertracing.io/jaegertracing/jaeger:2.23.0
    restart: unless-stopped
    ports:
      - 127.0.0.1:16686:16686
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://localhost:13133/status"]
      interval: 10s
      timeout: 5s
      start_period: 1m

volumes:
  data:
  kafka:
  postgres:
