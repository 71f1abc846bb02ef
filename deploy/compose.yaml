# One daemon, with Prometheus and Grafana:
#   GRAFANA_PASSWORD=… docker compose --file deploy/compose.yaml up --build
services:
  # Makes the token keys if need be, and a year's token for Prometheus.
  token:
    # The service below builds it. Two builds of one tag at once can fail.
    image: emberline
    pull_policy: never
    entrypoint: [sh, -c]
    command: ["emberline token --role operate --stage '*' --expires-in 365d > /tmp/token"]
    volumes: [state:/var/lib/emberline, token:/tmp]

  emberline:
    image: emberline
    build: { context: .., dockerfile: deploy/Dockerfile }
    ports: [4700:4700/udp, 4700:4700/tcp, 127.0.0.1:4701:4701]
    volumes: [state:/var/lib/emberline]
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    stop_grace_period: 30s
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    depends_on:
      token: { condition: service_completed_successfully }
    ports: [127.0.0.1:9090:9090]
    volumes: [./prometheus:/etc/prometheus:ro, token:/run/emberline:ro, metrics:/prometheus]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set GRAFANA_PASSWORD}
    ports: [127.0.0.1:3000:3000]
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/emberline.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/emberline.yaml:ro
      - ./grafana/board.json:/etc/grafana/boards/emberline.json:ro
    restart: unless-stopped

volumes:
  state:
  token:
  metrics:
