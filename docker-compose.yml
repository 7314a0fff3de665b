# Rezeptwerk on one host: Airflow with Celery workers, the reports and the demo app. See docs/reference/deployment.md.
#
#   docker compose up --build --detach --wait
#   docker compose exec airflow-apiserver cat /secrets/login.json
name: rezeptwerk

x-rezeptwerk: &rezeptwerk
  image: rezeptwerk
  # The service `secrets` builds the image. It is in no registry.
  pull_policy: never
  init: true
  restart: unless-stopped
  # Settings, such as REZEPTWERK_CRAWL_CONTACT=you@example.org
  env_file:
    - path: .env
      required: false

x-airflow: &airflow
  <<: *rezeptwerk
  environment:
    AIRFLOW__CORE__EXECUTOR: CeleryExecutor
    AIRFLOW__CORE__LOAD_EXAMPLES: "false"
    AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT: "240"
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://airflow-apiserver:8080/execution/
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: /secrets/login.json
    AIRFLOW__CORE__FERNET_KEY_CMD: cat /secrets/fernet_key
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN_CMD: cat /secrets/database_url
    AIRFLOW__API__HOST: 0.0.0.0
    AIRFLOW__API__PORT: "8080"
    AIRFLOW__API__BASE_URL: http://localhost:${AIRFLOW_PORT:-8080}
    AIRFLOW__API__SECRET_KEY_CMD: cat /secrets/api_secret
    AIRFLOW__API_AUTH__JWT_SECRET_CMD: cat /secrets/jwt_secret
    AIRFLOW__CELERY__BROKER_URL_CMD: cat /secrets/broker_url
    AIRFLOW__CELERY__OPERATION_TIMEOUT: "60"
    # Redis hands a task out again after this many seconds, so it must exceed airflow.timeout_hours.
    AIRFLOW__CELERY_BROKER_TRANSPORT_OPTIONS__VISIBILITY_TIMEOUT: "604800"
    AIRFLOW__DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT: "300"
    # On the shared volume, a worker's logs outlive it and need no log server.
    AIRFLOW__LOGGING__BASE_LOG_FOLDER: /data/airflow-logs
    AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT: "120"
    AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT: "60"
    REZEPTWERK_AIRFLOW_REPORTS_URL: ${REZEPTWERK_AIRFLOW_REPORTS_URL:-http://localhost:${REPORTS_PORT:-8081}}
  volumes:
    - data:/data
    - secrets:/secrets
  # A task that starts before the API server is warm times out.
  depends_on:
    airflow-apiserver:
      condition: service_healthy

x-health: &health
  interval: 60s
  timeout: 60s
  retries: 3
  start_period: 180s
  start_interval: 10s

x-worker-health: &worker-health
  <<: *health
  test:
    - CMD-SHELL
    - >-
      celery --app airflow.providers.celery.executors.celery_executor.app
      inspect ping --timeout 20 --destination "celery@$$(hostname)"

services:
  secrets:
    image: rezeptwerk
    build: .
    pull_policy: build
    command: python /opt/source/docker/make_secrets.py /secrets
    volumes:
      - secrets:/secrets

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: airflow
      POSTGRES_DB: airflow
      POSTGRES_PASSWORD_FILE: /secrets/postgres
    volumes:
      - postgres:/var/lib/postgresql/data
      - secrets:/secrets:ro
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, airflow]
    depends_on:
      secrets:
        condition: service_completed_successfully

  redis:
    image: redis:8
    restart: unless-stopped
    command: redis-server /secrets/redis.conf --bind 0.0.0.0 --port 6379
    volumes:
      - secrets:/secrets:ro
    healthcheck:
      <<: *health
      test:
        - CMD-SHELL
        - REDISCLI_AUTH=$$(cat /secrets/redis) redis-cli -h 127.0.0.1 -p 6379 ping | grep -q PONG
    depends_on:
      secrets:
        condition: service_completed_successfully

  airflow-init:
    <<: *airflow
    restart: "no"
    command:
      - sh
      - -ec
      - |
        airflow db migrate
        airflow pools set rezeptwerk_crawl 5 "One slot a portal"
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy

  airflow-apiserver:
    <<: *airflow
    command: airflow api-server
    ports:
      - 127.0.0.1:${AIRFLOW_PORT:-8080}:8080
    # The tasks' API builds its routes on the first request, so this check also warms it.
    healthcheck:
      <<: *health
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:8080/execution/health")
    depends_on:
      airflow-init:
        condition: service_completed_successfully

  airflow-scheduler:
    <<: *airflow
    command: airflow scheduler --skip-serve-logs
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, SchedulerJob, --local]

  airflow-dag-processor:
    <<: *airflow
    command: airflow dag-processor
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, DagProcessorJob, --local]

  # It watches the raw data for imports.
  airflow-triggerer:
    <<: *airflow
    command: airflow triggerer --skip-serve-logs
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, TriggererJob, --local]

  # docker compose up --detach --scale airflow-worker=3
  airflow-worker:
    <<: *airflow
    # One slot more than the crawl's pool has, so that a build never waits for a crawl.
    command: airflow celery worker --skip-serve-logs --concurrency 6
    healthcheck: *worker-health

  # With REZEPTWERK_AIRFLOW_TRAIN_QUEUE=gpu in .env: docker compose --profile gpu up --detach
  airflow-worker-gpu:
    <<: *airflow
    profiles: [gpu]
    command: airflow celery worker --skip-serve-logs --concurrency 1 --queues gpu
    healthcheck: *worker-health
    shm_size: 2gb
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

  app:
    <<: *rezeptwerk
    command: rezeptwerk serve --host 0.0.0.0 --port 8000
    ports:
      - 127.0.0.1:${APP_PORT:-8000}:8000
    volumes:
      - data:/data
    healthcheck:
      <<: *health
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:8000/health")
    depends_on:
      secrets:
        condition: service_completed_successfully

  # Apart from the app, since reports quote recipes and the app may be opened to others.
  reports:
    <<: *rezeptwerk
    command: rezeptwerk serve --reports --browse --host 0.0.0.0 --port 8081
    ports:
      - 127.0.0.1:${REPORTS_PORT:-8081}:8081
    volumes:
      - data:/data:ro
    healthcheck:
      <<: *health
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:8081/health")
    depends_on:
      secrets:
        condition: service_completed_successfully

volumes:
  data:
  postgres:
  secrets:
