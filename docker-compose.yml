# A local stack with the demo catalog. OpenSearch runs without its security plugin, so ports stay on loopback.
# `didyoumean demo --stack` takes the same steps with no Docker.
name: didyoumean

x-sidecar: &sidecar
  build: { context: ., target: sidecar }
  environment:
    DIDYOUMEAN_CLUSTER: http://opensearch:9200
    DIDYOUMEAN_REDIS: redis://redis:6379
  volumes: [data:/data]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

services:
  redis:
    image: redis:8-alpine
    command: [redis-server, --appendonly, "yes"]
    volumes: [redis:/data]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30
    restart: unless-stopped

  # It makes its token on the first start, and serves each snapshot that appears in /data.
  sidecar:
    <<: *sidecar
    ports: [127.0.0.1:50051:50051, 127.0.0.1:9201:9201, 127.0.0.1:9202:9202]
    depends_on:
      redis: { condition: service_healthy }
    stop_grace_period: 15s
    restart: unless-stopped

  opensearch:
    build: { context: ., target: opensearch }
    entrypoint: [bash, -ec]
    command:
      - |
        bin/opensearch-keystore add --stdin --force didyoumean.token < /didyoumean/token
        exec ./opensearch-docker-entrypoint.sh opensearch
    environment:
      discovery.type: single-node
      didyoumean.sidecar: sidecar:50051
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms768m -Xmx768m
    ports: [127.0.0.1:9200:9200]
    volumes: [opensearch:/usr/share/opensearch/data, data:/didyoumean:ro]
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s"]
      interval: 5s
      start_period: 3m
    depends_on:
      sidecar: { condition: service_healthy }
    restart: unless-stopped

  # Loads the catalog, builds its snapshot, attaches the plugin and trains the models. Then it exits.
  seed:
    <<: *sidecar
    command: [demo, --seed]
    healthcheck: { disable: true }
    depends_on:
      opensearch: { condition: service_healthy }

volumes:
  data:
  opensearch:
  redis:
