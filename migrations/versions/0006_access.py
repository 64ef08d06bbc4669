"""Stored credentials, sessions and sign-in links."""

from alembic import op

revision = "0006"
down_revision = "0005"

SCHEMA = """
CREATE TABLE key_check (
    id BIGINT PRIMARY KEY,
    sealed_text TEXT NOT NULL
);

CREATE TABLE github_app (
    id BIGINT PRIMARY KEY,
    app_id TEXT NOT NULL,
    name TEXT NOT NULL,
    html_url TEXT NOT NULL,
    client_id TEXT NOT NULL,
    sealed_client_secret TEXT NOT NULL,
    sealed_private_key TEXT NOT NULL,
    sealed_webhook_secret TEXT
);

CREATE TABLE login_links (
    token_hash TEXT PRIMARY KEY,
    expires_at TIMESTAMPTZ NOT NULL
);

CREATE TABLE sessions (
    id BIGSERIAL PRIMARY KEY,
    token_hash TEXT NOT NULL UNIQUE,
    browser TEXT NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    last_seen_at TIMESTAMPTZ NOT NULL,
    admin_token_mark TEXT,
    github_user_id BIGINT,
    login TEXT,
    sealed_access_token TEXT,
    sealed_refresh_token TEXT,
    token_expires_at TIMESTAMPTZ,
    readable BIGINT[] DEFAULT '{}' NOT NULL,
    triageable BIGINT[] DEFAULT '{}' NOT NULL,
    checked_at TIMESTAMPTZ,
    check_failed_at TIMESTAMPTZ
);
CREATE INDEX sessions_github_user_id_idx ON sessions (github_user_id);
"""


def upgrade() -> None:
    op.execute(SCHEMA)
