"""Whose turn each issue is, and each repository's last sweep."""

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE turns (
            issue_id BIGINT PRIMARY KEY REFERENCES issues (id) ON DELETE CASCADE,
            whose VARCHAR(32) NOT NULL,
            reason TEXT NOT NULL,
            since TIMESTAMPTZ NOT NULL,
            active_at TIMESTAMPTZ NOT NULL,
            replied_at TIMESTAMPTZ NOT NULL,
            stamp TEXT NOT NULL,
            reread_at TIMESTAMPTZ
        )
    """)
    op.execute("""
        CREATE TABLE sweeps (
            repository_id BIGINT PRIMARY KEY REFERENCES repositories (id) ON DELETE CASCADE,
            config_digest TEXT DEFAULT '' NOT NULL,
            started_at TIMESTAMPTZ,
            finished_at TIMESTAMPTZ,
            retry_at TIMESTAMPTZ,
            error TEXT
        )
    """)
