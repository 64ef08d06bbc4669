"""The mirror of GitHub, and the ledger."""

from alembic import op

revision = "0001"
down_revision = None

SCHEMA = """
CREATE TABLE deliveries (
    id BIGSERIAL NOT NULL,
    guid TEXT NOT NULL,
    event TEXT NOT NULL,
    payload BYTEA,
    received_at TIMESTAMPTZ NOT NULL,
    processed_at TIMESTAMPTZ,
    PRIMARY KEY (id),
    UNIQUE (guid)
);
CREATE INDEX deliveries_received_at_idx ON deliveries (received_at);

CREATE TABLE installations (
    id BIGSERIAL NOT NULL,
    github_id BIGINT NOT NULL,
    account TEXT NOT NULL,
    suspended_at TIMESTAMPTZ,
    removed_at TIMESTAMPTZ,
    limited_until TIMESTAMPTZ,
    next_write_at TIMESTAMPTZ,
    PRIMARY KEY (id),
    UNIQUE (github_id)
);

CREATE TABLE repositories (
    id BIGSERIAL NOT NULL,
    github_id BIGINT,
    installation_id BIGINT,
    full_name TEXT NOT NULL,
    source VARCHAR(32) NOT NULL,
    private BOOLEAN DEFAULT 'true' NOT NULL,
    archived BOOLEAN DEFAULT 'false' NOT NULL,
    default_branch TEXT,
    adopted_at TIMESTAMPTZ NOT NULL,
    removed_at TIMESTAMPTZ,
    chosen_mode VARCHAR(32) DEFAULT 'live' NOT NULL,
    config_mode VARCHAR(32) DEFAULT 'live' NOT NULL,
    live_since TIMESTAMPTZ,
    tripped_at TIMESTAMPTZ,
    resumed_at TIMESTAMPTZ,
    last_write_at TIMESTAMPTZ,
    config_text TEXT DEFAULT '' NOT NULL,
    config_path TEXT,
    config_error TEXT,
    config_read_at TIMESTAMPTZ,
    other_stale_bot TEXT,
    backfill_started_at TIMESTAMPTZ,
    backfill_finished_at TIMESTAMPTZ,
    backfill_phase TEXT,
    backfill_cursor TEXT,
    backfill_done BIGINT DEFAULT '0' NOT NULL,
    backfill_total BIGINT,
    synced_until TIMESTAMPTZ,
    sync_error TEXT,
    next_sweep_at TIMESTAMPTZ,
    last_sweep_at TIMESTAMPTZ,
    PRIMARY KEY (id),
    UNIQUE (github_id),
    FOREIGN KEY(installation_id) REFERENCES installations (id) ON DELETE SET NULL
);
CREATE UNIQUE INDEX repositories_name_key ON repositories (lower(full_name));

CREATE TABLE issues (
    id BIGSERIAL NOT NULL,
    repository_id BIGINT NOT NULL,
    github_id BIGINT,
    number BIGINT NOT NULL,
    title TEXT NOT NULL,
    body TEXT NOT NULL,
    author TEXT,
    author_is_bot BOOLEAN DEFAULT 'false' NOT NULL,
    author_association TEXT DEFAULT 'NONE' NOT NULL,
    state TEXT DEFAULT 'open' NOT NULL,
    state_reason TEXT,
    locked BOOLEAN DEFAULT 'false' NOT NULL,
    pinned BOOLEAN DEFAULT 'false' NOT NULL,
    labels TEXT[] DEFAULT '{}' NOT NULL,
    assignees TEXT[] DEFAULT '{}' NOT NULL,
    milestone TEXT,
    issue_type TEXT,
    upvotes BIGINT DEFAULT '0' NOT NULL,
    comment_count BIGINT DEFAULT '0' NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    updated_at TIMESTAMPTZ NOT NULL,
    closed_at TIMESTAMPTZ,
    linked_pull_request BOOLEAN DEFAULT 'false' NOT NULL,
    fixed_by_pull BIGINT,
    fixed_by_commit TEXT,
    attachments JSONB,
    live_at TIMESTAMPTZ,
    revision BIGINT DEFAULT '1' NOT NULL,
    indexed_revision BIGINT DEFAULT '0' NOT NULL,
    PRIMARY KEY (id),
    UNIQUE (repository_id, number),
    FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE,
    UNIQUE (github_id)
);
CREATE INDEX issues_repository_id_created_at_idx ON issues (repository_id, created_at);
CREATE INDEX issues_unindexed_idx ON issues (repository_id, created_at)
    WHERE indexed_revision <> revision;

CREATE TABLE labels (
    repository_id BIGINT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (repository_id, name),
    FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);

CREATE TABLE permissions (
    repository_id BIGINT NOT NULL,
    login TEXT NOT NULL,
    role BIGINT NOT NULL,
    checked_at TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (repository_id, login),
    FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);

CREATE TABLE releases (
    repository_id BIGINT NOT NULL,
    tag TEXT NOT NULL,
    prerelease BOOLEAN DEFAULT 'false' NOT NULL,
    published_at TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (repository_id, tag),
    FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);

CREATE TABLE tombstones (
    repository_id BIGINT NOT NULL,
    kind TEXT NOT NULL,
    key BIGINT NOT NULL,
    PRIMARY KEY (repository_id, kind, key),
    FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);

CREATE TABLE actions (
    id BIGSERIAL NOT NULL,
    repository_id BIGINT NOT NULL,
    issue_id BIGINT NOT NULL,
    kind VARCHAR(32) NOT NULL,
    occasion TEXT NOT NULL,
    origin VARCHAR(32) NOT NULL,
    reason TEXT NOT NULL,
    body TEXT,
    label TEXT,
    label_color TEXT,
    label_description TEXT,
    comment_id BIGINT,
    post_id BIGINT,
    close_reason TEXT,
    duplicate_of_id BIGINT,
    assumes JSONB NOT NULL,
    previous_id BIGINT,
    delivery TEXT,
    state VARCHAR(32) NOT NULL,
    note TEXT,
    attempts BIGINT DEFAULT '0' NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    not_before TIMESTAMPTZ NOT NULL,
    sent_at TIMESTAMPTZ,
    finished_at TIMESTAMPTZ,
    PRIMARY KEY (id),
    FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE,
    FOREIGN KEY(issue_id) REFERENCES issues (id) ON DELETE CASCADE
);
CREATE INDEX actions_issue_id_idx ON actions (issue_id);
CREATE UNIQUE INDEX actions_key ON actions (issue_id, kind, occasion)
    WHERE state IN ('pending', 'sending', 'done', 'failed');
CREATE UNIQUE INDEX actions_observed_key ON actions (issue_id, kind, occasion)
    WHERE state = 'observed';
CREATE INDEX actions_failed_idx ON actions (repository_id) WHERE state = 'failed';
CREATE INDEX actions_repository_id_id_idx ON actions (repository_id, id);
CREATE INDEX actions_repository_id_sent_at_idx ON actions (repository_id, sent_at);
CREATE INDEX actions_unfinished_idx ON actions (issue_id, id)
    WHERE state IN ('pending', 'sending');

CREATE TABLE comments (
    id BIGSERIAL NOT NULL,
    issue_id BIGINT NOT NULL,
    github_id BIGINT,
    author TEXT,
    author_is_bot BOOLEAN DEFAULT 'false' NOT NULL,
    author_association TEXT DEFAULT 'NONE' NOT NULL,
    body TEXT NOT NULL,
    thumbs_up BIGINT DEFAULT '0' NOT NULL,
    thumbs_down BIGINT DEFAULT '0' NOT NULL,
    command_handled BOOLEAN DEFAULT 'false' NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    updated_at TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (id),
    FOREIGN KEY(issue_id) REFERENCES issues (id) ON DELETE CASCADE,
    UNIQUE (github_id)
);
CREATE INDEX comments_issue_id_created_at_idx ON comments (issue_id, created_at);

CREATE TABLE decisions (
    issue_id BIGINT NOT NULL,
    repository_id BIGINT NOT NULL,
    kind VARCHAR(32) NOT NULL,
    reason TEXT NOT NULL,
    comment TEXT,
    labels TEXT[] DEFAULT '{}' NOT NULL,
    provisional BOOLEAN DEFAULT 'false' NOT NULL,
    basis TEXT,
    decided_at TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (issue_id),
    FOREIGN KEY(issue_id) REFERENCES issues (id) ON DELETE CASCADE,
    FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
CREATE INDEX decisions_repository_id_kind_idx ON decisions (repository_id, kind);

CREATE TABLE holds (
    issue_id BIGINT NOT NULL,
    held_by TEXT NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (issue_id),
    FOREIGN KEY(issue_id) REFERENCES issues (id) ON DELETE CASCADE
);

CREATE TABLE issue_events (
    id BIGSERIAL NOT NULL,
    issue_id BIGINT NOT NULL,
    kind VARCHAR(32) NOT NULL,
    label TEXT DEFAULT '' NOT NULL,
    actor TEXT,
    actor_is_bot BOOLEAN DEFAULT 'false' NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (id),
    UNIQUE (issue_id, kind, label, created_at),
    FOREIGN KEY(issue_id) REFERENCES issues (id) ON DELETE CASCADE
);

CREATE TABLE suggestions (
    issue_id BIGINT NOT NULL,
    target_id BIGINT NOT NULL,
    repository_id BIGINT NOT NULL,
    rank BIGINT NOT NULL,
    confidence DOUBLE PRECISION NOT NULL,
    same_error BOOLEAN NOT NULL,
    reason TEXT NOT NULL,
    linked BOOLEAN NOT NULL,
    outcome VARCHAR(32),
    outcome_by TEXT,
    outcome_at TIMESTAMPTZ,
    thumbs_up BIGINT DEFAULT '0' NOT NULL,
    thumbs_down BIGINT DEFAULT '0' NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (issue_id, target_id),
    FOREIGN KEY(issue_id) REFERENCES issues (id) ON DELETE CASCADE,
    FOREIGN KEY(target_id) REFERENCES issues (id) ON DELETE CASCADE,
    FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE
);
CREATE INDEX suggestions_linked_idx ON suggestions (repository_id)
    WHERE linked;
CREATE INDEX suggestions_target_id_idx ON suggestions (target_id);

CREATE TABLE duplicate_links (
    issue_id BIGINT NOT NULL,
    repository_id BIGINT NOT NULL,
    original_number BIGINT NOT NULL,
    source VARCHAR(32) NOT NULL,
    comment_id BIGINT,
    known_at TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (issue_id),
    FOREIGN KEY(issue_id) REFERENCES issues (id) ON DELETE CASCADE,
    FOREIGN KEY(repository_id) REFERENCES repositories (id) ON DELETE CASCADE,
    FOREIGN KEY(comment_id) REFERENCES comments (id) ON DELETE CASCADE
);
CREATE INDEX duplicate_links_comment_id_idx ON duplicate_links (comment_id);
CREATE INDEX duplicate_links_repository_id_original_number_idx ON duplicate_links (repository_id, original_number);
"""


def upgrade() -> None:
    op.execute(SCHEMA)
