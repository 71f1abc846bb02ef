# One origin, NATS and two edges. Game servers send to port 4700, and viewers watch on 4710 or 4720.
#   docker compose --file deploy/compose.relay.yaml up --build
# NATS has no port outside this network. Across machines, give it credentials and TLS.
x-daemon: &daemon
  image: emberline
  depends_on: [nats]
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  stop_grace_period: 30s
  restart: unless-stopped

# One file of keys, so that a token works on every daemon.
x-settings: &settings
  EMBERLINE_RELAY_SERVERS: nats://nats:4222
  EMBERLINE_TOKEN_KEYS: /tmp/token-keys.toml

services:
  nats:
    image: nats:2.11
    restart: unless-stopped

  # It alone builds the image. Several builds of one tag at once can fail.
  origin:
    <<: *daemon
    build: { context: .., dockerfile: deploy/Dockerfile }
    environment: { <<: *settings, EMBERLINE_RELAY_ROLE: origin }
    ports: [4700:4700/udp, 4700:4700/tcp, 127.0.0.1:4701:4701]
    volumes: [origin:/var/lib/emberline, keys:/tmp]

  # Each edge tells browsers the port that it is published as.
  edge-1:
    <<: *daemon
    pull_policy: never
    environment: { <<: *settings, EMBERLINE_RELAY_ROLE: edge, EMBERLINE_ADVERTISE: ":4710" }
    ports: [4710:4700/udp, 4710:4700/tcp, 127.0.0.1:4711:4701]
    volumes: [edge-1:/var/lib/emberline, keys:/tmp]

  edge-2:
    <<: *daemon
    pull_policy: never
    environment: { <<: *settings, EMBERLINE_RELAY_ROLE: edge, EMBERLINE_ADVERTISE: ":4720" }
    ports: [4720:4700/udp, 4720:4700/tcp, 127.0.0.1:4721:4701]
    volumes: [edge-2:/var/lib/emberline, keys:/tmp]

volumes:
  keys:
  origin:
  edge-1:
  edge-2:
