# A small fleet on one machine: two lobbies, a room host and Valkey. See docs/fleets.md.
name: playfield

x-node: &node
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  environment:
    PLAYFIELD_REDIS_URL: redis://:${REDIS_PASSWORD:?put one in deploy/.env}@store:6379

x-lobby: &lobby
  <<: *node
  command: [lobby, --bind=0.0.0.0:3210, --host-key=/fleet/host.pem, --trust-network, --json-logs]
  depends_on: [store]
  # The lobbies share a data folder, and so a certificate.
  volumes: [lobbies:/data, fleet:/fleet]

services:
  store:
    image: valkey/valkey:9
    restart: unless-stopped
    command: [valkey-server, --appendonly, "yes", --appendfsync, always, --requirepass, "${REDIS_PASSWORD:?put one in deploy/.env}"]
    volumes: [store:/data]

  lobby-1:
    <<: *lobby
    ports: ["${LISTEN:-127.0.0.1}:3210:3210"]

  lobby-2:
    <<: *lobby
    ports: ["${LISTEN:-127.0.0.1}:3211:3210"]

  host:
    <<: *node
    command: [host, --bind=0.0.0.0:3220, "--public-address=${PUBLIC_HOST:-127.0.0.1}:3220", --host-key=/fleet/host.pem, --trust-network, --json-logs]
    depends_on: [lobby-1]
    ports: ["${LISTEN:-127.0.0.1}:3220:3220/tcp", "${LISTEN:-127.0.0.1}:3220:3220/udp"]
    volumes: [host:/data, fleet:/fleet:ro]
    # Time to drain.
    stop_grace_period: 10m

volumes: { store: {}, lobbies: {}, host: {}, fleet: {} }
