# docker compose up                       the service, a simulated fleet, Prometheus and Grafana
# docker compose up --scale simulator=0   without the fleet
# docker compose --profile gpu up         adds a service on the GPU
# docker compose --profile replicas up    adds PostgreSQL and two replicas
# docker compose --profile '*' down       stops them all; --volumes also deletes all that they stored
name: meshsteer

x-hardened: &hardened
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  logging:
    driver: local

x-meshsteer: &meshsteer
  <<: *hardened
  build: {context: ., target: cpu}
  environment: &environment
    MESHSTEER_TOKEN_FILE: /run/token/token
  depends_on: &after-secrets
    secrets: {condition: service_completed_successfully}

x-instance: &instance
  <<: *meshsteer
  stop_grace_period: 15s
  networks:
    default:
      aliases: [meshsteer-instances]

x-replica: &replica
  <<: *instance
  profiles: [replicas]
  environment:
    <<: *environment
    MESHSTEER_DATABASE_URL: postgresql://meshsteer@postgres/meshsteer
    PGPASSFILE: /run/database/pgpass
  depends_on:
    <<: *after-secrets
    postgres: {condition: service_healthy}

x-secret-maker: &secret-maker
  <<: *hardened
  build: {context: ., target: cpu}
  entrypoint: [python, /opt/make_secrets.py]
  restart: "no"
  network_mode: none
  healthcheck: {disable: true}

services:
  secrets:
    <<: *secret-maker
    command: [token, /run/token]
    volumes: ["token:/run/token"]

  meshsteer:
    <<: *instance
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:50051:50051"]
    volumes: ["data:/data", "token:/run/token:ro"]

  simulator:
    <<: *meshsteer
    command: [simulate, --network, demo, --replace, --quiet, --url, "${SIMULATOR_URL:-http://meshsteer:8080}"]
    depends_on:
      meshsteer: {condition: service_healthy}
    healthcheck: {disable: true}
    volumes: ["token:/run/token:ro"]

  prometheus:
    <<: *hardened
    image: prom/prometheus:v3.5.0
    user: nobody
    depends_on: *after-secrets
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus", "token:/run/token:ro"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 10s

  grafana:
    <<: *hardened
    image: grafana/grafana:12.1.1
    user: "472"
    ports: ["127.0.0.1:3000:3000"]
    environment:
      # Anyone on this machine may look, and there is no account that could change anything.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/network.json
      # Nothing phones home.
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
      GF_SNAPSHOTS_EXTERNAL_ENABLED: "false"
    volumes:
      - ./deploy/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 10s

  meshsteer-gpu:
    <<: *instance
    profiles: [gpu]
    build: {context: ., target: gpu}
    ports: ["127.0.0.1:8081:8080", "127.0.0.1:50052:50051"]
    volumes: ["data-gpu:/data", "token:/run/token:ro"]
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

  # In the database's profile, so that `down --volumes` deletes both the password and the database, or neither.
  database-secrets:
    <<: *secret-maker
    profiles: [replicas]
    command: [database, /run/database]
    volumes: ["database-password:/run/database"]

  postgres:
    <<: *hardened
    profiles: [replicas]
    image: postgres:17.6-bookworm
    user: postgres
    depends_on:
      database-secrets: {condition: service_completed_successfully}
    environment:
      POSTGRES_USER: meshsteer
      POSTGRES_PASSWORD_FILE: /run/database/password
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    volumes: ["postgres:/var/lib/postgresql/data", "database-password:/run/database:ro"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, meshsteer]
      interval: 5s
      start_period: 60s

  replica-1:
    <<: *replica
    ports: ["127.0.0.1:8082:8080", "127.0.0.1:50053:50051"]
    volumes: ["replica-1:/data", "token:/run/token:ro", "database-password:/run/database:ro"]

  replica-2:
    <<: *replica
    ports: ["127.0.0.1:8083:8080", "127.0.0.1:50054:50051"]
    volumes: ["replica-2:/data", "token:/run/token:ro", "database-password:/run/database:ro"]

volumes:
  data:
  data-gpu:
  database-password:
  grafana:
  postgres:
  prometheus:
  replica-1:
  replica-2:
  token:
