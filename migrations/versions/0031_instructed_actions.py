"""An index of the actions that people asked for in the dashboard."""

from alembic import op

revision = "0031"
down_revision = "0030"


def upgrade() -> None:
    op.execute(
        "CREATE INDEX actions_instructed_idx ON actions (subject_id) WHERE origin IN ('inbox', 'bulk')"
    )
