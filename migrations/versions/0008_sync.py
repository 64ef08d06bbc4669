"""What sync keeps between runs."""

from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE sync_states (
            repository_id BIGINT PRIMARY KEY REFERENCES repositories (id) ON DELETE CASCADE,
            lender_id BIGINT REFERENCES installations (id) ON DELETE SET NULL,
            limited_finish_at TIMESTAMPTZ,
            issues_since TIMESTAMPTZ NOT NULL,
            issues_etag TEXT,
            comments_since TIMESTAMPTZ NOT NULL,
            comments_etag TEXT,
            audit_due_at TIMESTAMPTZ NOT NULL,
            audit_cursor TEXT,
            audit_reached TIMESTAMPTZ,
            check_due_at TIMESTAMPTZ NOT NULL,
            workflows JSONB DEFAULT '{}' NOT NULL
        )
    """)
    op.execute("""
        CREATE TABLE thread_reads (
            issue_id BIGINT PRIMARY KEY REFERENCES issues (id) ON DELETE CASCADE,
            as_of TIMESTAMPTZ,
            due BOOLEAN NOT NULL
        )
    """)
    op.execute("CREATE INDEX thread_reads_due_idx ON thread_reads (issue_id) WHERE due")
    op.execute("""
        CREATE TABLE failed_deliveries (
            guid TEXT PRIMARY KEY,
            attempt_id BIGINT NOT NULL,
            attempted_at TIMESTAMPTZ NOT NULL,
            times_asked BIGINT DEFAULT '0' NOT NULL,
            asked_for BIGINT
        )
    """)
