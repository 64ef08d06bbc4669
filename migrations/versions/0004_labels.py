"""Learned label models."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE label_models (
            repository_id bigint PRIMARY KEY REFERENCES repositories ON DELETE CASCADE,
            version bigint NOT NULL,
            trained_at timestamptz NOT NULL,
            labelled bigint NOT NULL,
            digest text,
            data bytea
        )
    """)
