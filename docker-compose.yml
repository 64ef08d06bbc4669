# There is no default password. Make .env first:
#   (umask 077; for name in POSTGRES_PASSWORD SAMECAUSE_SECRET_KEY; do echo "$name=$(openssl rand -hex 32)"; done >> .env)
# Any other SAMECAUSE_ setting goes in that file too. docs/install.md has the rest.
name: samecause

x-samecause: &samecause
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 45s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging
    driver: local
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgresql://samecause@postgres:5432/samecause
    # Apart from the URL, so that it may hold any character.
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env, for instance to the output of openssl rand -hex 32}
    SAMECAUSE_SECRET_KEY: ${SAMECAUSE_SECRET_KEY:?set it in .env, for instance to the output of openssl rand -hex 32}

services:
  web:
    <<: *samecause
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports:
      # Loopback only: a proxy in front of it adds TLS.
      - ${LISTEN:-127.0.0.1:8000}:8000
    depends_on:
      postgres:
        condition: service_healthy

  worker:
    <<: *samecause
    command: [worker]
    healthcheck:
      disable: true
    depends_on:
      web:
        condition: service_healthy

  postgres:
    # The image's pg_dump is Debian 13's, version 17, and must not be older than this.
    image: pgvector/pgvector:pg17
    command: [postgres, -c, shared_buffers=256MB, -c, max_connections=200, -c, log_min_error_statement=panic]
    restart: unless-stopped
    shm_size: 256mb
    logging: *logging
    environment:
      POSTGRES_USER: samecause
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, for instance to the output of openssl rand -hex 32}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # By TCP, which the image opens only once it has finished creating the database.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, samecause]
      interval: 5s
      retries: 24

volumes:
  postgres:
