# Put POSTGRES_PASSWORD and REDIS_PASSWORD in .env first: see docs/cluster.md.
services:
  postgres:
    image: postgres:17
    command: ["postgres", "-c", "max_connections=500"]
    environment:
      POSTGRES_USER: hstar
      POSTGRES_DB: hstar
      POSTGRES_PASSWORD: "${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}"
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "hstar"]
      interval: 2s
      retries: 30
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 1gb
    restart: unless-stopped

  redis:
    image: redis:7
    command: ["redis-server", "--requirepass", "${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}"]
    environment:
      REDISCLI_AUTH: "${REDIS_PASSWORD}"
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 2s
      retries: 30
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis:/data"]
    restart: unless-stopped

  worker:
    build: .
    command: ["worker", "--concurrency", "${WORKER_CONCURRENCY:-2}"]
    environment:
      HSTAR_DB: "postgresql://hstar:${POSTGRES_PASSWORD}@postgres:5432/hstar"
      HSTAR_BROKER: "redis://:${REDIS_PASSWORD}@redis:6379/0"
      # Replicas share tables and compiled code, and the lock that admits one large build at a time.
      XDG_CACHE_HOME: /cache
      TMPDIR: /cache
    volumes: ["cache:/cache"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    init: true
    restart: unless-stopped

volumes:
  postgres:
  redis:
  cache:
