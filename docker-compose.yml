# Postgres, Airflow, a Spark master and its workers. docs/deployment.md says how to start them.
name: followlens

x-image: &image
  build: .
  init: true
  restart: unless-stopped
  configs:
    - source: spark
      target: /etc/spark/spark-defaults.conf
  environment:
    SPARK_CONF_DIR: /etc/spark

x-checks: &checks
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 5m

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, shared_buffers=256MB, -c, maintenance_work_mem=256MB, -c, work_mem=32MB,
              -c, jit=off, -c, log_min_error_statement=panic]
    environment:
      POSTGRES_USER: followlens
      POSTGRES_PASSWORD: &database-password ${POSTGRES_PASSWORD:?Put a random POSTGRES_PASSWORD in .env}
    configs:
      - source: databases
        target: /docker-entrypoint-initdb.d/databases.sql
    shm_size: 1gb
    ports: ["127.0.0.1:${POSTGRES_PORT:-5433}:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *checks
      # Over TCP, which stays closed until the databases are made.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=followlens]

  airflow:
    <<: *image
    command: [followlens, up]
    env_file: [{path: .env, required: false}]  # for further FOLLOWLENS_* settings
    environment:
      SPARK_CONF_DIR: /etc/spark
      PGPASSWORD: *database-password
      FOLLOWLENS_DATABASE_URL: postgresql://followlens@postgres:5432/followlens
      FOLLOWLENS_AIRFLOW_DATABASE_URL: postgresql://followlens@postgres:5432/airflow
      FOLLOWLENS_AIRFLOW_HOST: 0.0.0.0
      FOLLOWLENS_AIRFLOW_PORT: "8080"
      FOLLOWLENS_SPARK_MASTER: spark://spark-master:7077
      FOLLOWLENS_STORAGE_ROOT: /data/storage
      FOLLOWLENS_DROP_FOLDER: /data/inbox
    ports: ["127.0.0.1:${AIRFLOW_PORT:-8080}:8080"]
    volumes: ["home:/data/home", "storage:/data/storage", "./inbox:/data/inbox:ro"]
    stop_grace_period: 2m
    depends_on:
      postgres: {condition: service_healthy}
      spark-master: {condition: service_healthy}
    healthcheck:
      <<: *checks
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8080/api/v2/monitor/health"]

  spark-master:
    <<: *image
    command: [spark-class, org.apache.spark.deploy.master.Master, --host, spark-master,
              --port, "7077", --webui-port, "8081"]
    healthcheck:
      <<: *checks
      test: [CMD, curl, --fail, --silent, "http://spark-master:8081/json/"]

  spark-worker:
    <<: *image
    command: [spark-class, org.apache.spark.deploy.worker.Worker, --cores, "${WORKER_CORES:-2}",
              --work-dir, /home/followlens/work, --webui-port, "8082", "spark://spark-master:7077"]
    scale: ${WORKERS:-2}
    volumes: ["storage:/data/storage"]
    depends_on:
      spark-master: {condition: service_healthy}
    healthcheck:
      <<: *checks
      test: [CMD-SHELL, "curl --fail --silent http://$$(hostname):8082/json/"]

configs:
  databases:
    content: |
      CREATE DATABASE airflow;
      REVOKE ALL ON DATABASE airflow, followlens, postgres, template1 FROM PUBLIC;
  spark:
    content: |
      spark.authenticate true
      spark.authenticate.secret ${SPARK_SECRET:?Put a random SPARK_SECRET in .env}
      spark.master.rest.enabled false
      spark.ui.killEnabled false
      spark.worker.cleanup.enabled true

volumes:
  home:
  postgres:
  storage:
