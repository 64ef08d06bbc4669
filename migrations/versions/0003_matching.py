"""Analyses and the search index."""

from alembic import op

revision = "0003"
down_revision = "0002"

ISSUE = "issue_id bigint PRIMARY KEY REFERENCES issues ON DELETE CASCADE"
REPOSITORY = "repository_id bigint NOT NULL REFERENCES repositories ON DELETE CASCADE"
COUNT = (
    "repository_id bigint NOT NULL, key bigint NOT NULL, issues integer NOT NULL,"
    " PRIMARY KEY (repository_id, key)"
)


def upgrade() -> None:
    op.execute("CREATE EXTENSION IF NOT EXISTS vector")
    op.execute(f"""
        CREATE TABLE analyses (
            {ISSUE}, {REPOSITORY},
            version text NOT NULL,
            fingerprint text,
            distinctive boolean NOT NULL,
            cause_text text,
            known text[] NOT NULL,
            environment jsonb NOT NULL,
            detail jsonb NOT NULL
        );
        CREATE INDEX ON analyses (repository_id, fingerprint);
        CREATE INDEX ON analyses (repository_id, version);

        CREATE TABLE documents (
            {ISSUE}, {REPOSITORY},
            author text,
            created_at timestamptz NOT NULL,
            version bigint NOT NULL,
            digest bigint NOT NULL,
            bag bytea NOT NULL,
            lines bigint[] NOT NULL,
            template bigint[] NOT NULL,
            wording text NOT NULL,
            title text NOT NULL
        ) WITH (toast_tuple_target = 8160);
        CREATE INDEX ON documents (repository_id, author, created_at);
        CREATE INDEX ON documents (repository_id, version);

        CREATE TABLE discussions (
            {ISSUE},
            bag bytea NOT NULL,
            comments bigint NOT NULL,
            people bigint NOT NULL,
            last_comment_at timestamptz NOT NULL
        );

        CREATE TABLE mentions (
            issue_id bigint NOT NULL REFERENCES issues ON DELETE CASCADE,
            number bigint NOT NULL,
            {REPOSITORY},
            in_body boolean NOT NULL,
            created_at timestamptz NOT NULL,
            PRIMARY KEY (issue_id, number)
        );
        CREATE INDEX ON mentions (repository_id, number);

        -- Vectors stay in their rows: a scan that fetched each from TOAST would be several times slower.
        CREATE TABLE term_vectors (
            {ISSUE}, {REPOSITORY},
            created_at timestamptz NOT NULL,
            errors sparsevec(33554432),
            terms sparsevec(33554432) NOT NULL,
            term_ids integer[] NOT NULL
        ) WITH (toast_tuple_target = 8160);
        CREATE INDEX ON term_vectors (repository_id);
        CREATE INDEX term_vectors_errors_idx ON term_vectors (repository_id) WHERE errors IS NOT NULL;
        -- Every search would have to read the whole list of pending entries, so it is kept short.
        CREATE INDEX ON term_vectors USING gin (term_ids) WITH (gin_pending_list_limit = 256);

        CREATE TABLE embeddings (
            {ISSUE}, {REPOSITORY},
            created_at timestamptz NOT NULL,
            text halfvec(384) NOT NULL,
            title halfvec(384) NOT NULL,
            signs bit(768) NOT NULL GENERATED ALWAYS AS (binary_quantize(text) || binary_quantize(title)) STORED
        );
        CREATE INDEX embeddings_signs_idx ON embeddings (repository_id, created_at) INCLUDE (issue_id, signs);

        CREATE TABLE embedding_backlog ({ISSUE}, {REPOSITORY});
        CREATE INDEX ON embedding_backlog (repository_id, issue_id);

        CREATE TABLE match_scores (
            {ISSUE}, {REPOSITORY},
            confidence double precision NOT NULL,
            linked boolean NOT NULL
        );
        CREATE INDEX ON match_scores (repository_id, issue_id);

        -- An issue adds a hundred rows to these two. Checking a foreign key for each would double the cost
        -- of that, so a trigger does the cascade instead.
        CREATE TABLE term_counts ({COUNT}) WITH (fillfactor = 80);
        CREATE TABLE line_counts ({COUNT});
        CREATE TABLE index_sizes ({REPOSITORY} PRIMARY KEY, issues bigint NOT NULL);
        CREATE FUNCTION delete_counts() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            DELETE FROM term_counts WHERE repository_id = OLD.repository_id;
            DELETE FROM line_counts WHERE repository_id = OLD.repository_id;
            RETURN NULL;
        END $$;
        CREATE TRIGGER delete_counts AFTER DELETE ON index_sizes
            FOR EACH ROW EXECUTE FUNCTION delete_counts();
    """)
