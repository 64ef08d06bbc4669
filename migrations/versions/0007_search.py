"""Full-text search, kept current by triggers so that no writer can forget it; the dashboard's indexes."""

from alembic import op

revision = "0007"
down_revision = "0006"

SCHEMA = r"""
-- English stems without a stop list: "not found" and "no such file" need every word.
CREATE TEXT SEARCH DICTIONARY search_stems (TEMPLATE = snowball, LANGUAGE = english);
CREATE TEXT SEARCH CONFIGURATION search_english (COPY = pg_catalog.english);
ALTER TEXT SEARCH CONFIGURATION search_english ALTER MAPPING REPLACE english_stem WITH search_stems;

-- Postgres would keep paths and dotted names whole and drop anything in angle brackets, so punctuation
-- goes first. Chinese and Japanese have no spaces: each character becomes a word.
CREATE FUNCTION search_words(text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN
    regexp_replace(
        regexp_replace(left($1, 100000), '[\u0001-/:-@\[-`{-\u00bf\u2000-\u2bff\u3000-\u303f]+', ' ', 'g'),
        '[\u3040-\u30ff\u3400-\u9fff]', ' \& ', 'g');

CREATE TABLE search_texts (
    id BIGSERIAL PRIMARY KEY,
    issue_id BIGINT NOT NULL REFERENCES issues (id) ON DELETE CASCADE,
    comment_id BIGINT REFERENCES comments (id) ON DELETE CASCADE,
    words TSVECTOR NOT NULL
);
CREATE INDEX search_texts_issue_id_idx ON search_texts (issue_id);
CREATE INDEX search_texts_comment_id_idx ON search_texts (comment_id);
CREATE INDEX search_texts_words_idx ON search_texts USING gin (words);
CREATE INDEX search_texts_title_idx ON search_texts USING gin (ts_filter(words, '{a}')) WHERE comment_id IS NULL;

-- Counts and charts over a whole repository read these instead of the wide rows.
CREATE INDEX issues_summary_idx ON issues (repository_id, state, id) INCLUDE (created_at, closed_at);
CREATE INDEX analyses_errors_idx ON analyses (repository_id, issue_id) INCLUDE (fingerprint)
    WHERE fingerprint IS NOT NULL;
CREATE INDEX comments_author_idx ON comments (lower(author), issue_id);
CREATE INDEX suggestions_judged_idx ON suggestions (repository_id) WHERE outcome IS NOT NULL;

CREATE FUNCTION search_issue() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'UPDATE' THEN
        DELETE FROM search_texts WHERE issue_id = NEW.id AND comment_id IS NULL;
    END IF;
    INSERT INTO search_texts (issue_id, words) VALUES (
        NEW.id,
        setweight(to_tsvector('search_english', search_words(left(NEW.title, 1000))), 'A')
        || setweight(to_tsvector('search_english', search_words(NEW.body)), 'C'));
    RETURN NULL;
END $$;

CREATE FUNCTION search_comment() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'UPDATE' THEN
        DELETE FROM search_texts WHERE comment_id = NEW.id;
    END IF;
    INSERT INTO search_texts (issue_id, comment_id, words)
    VALUES (NEW.issue_id, NEW.id, to_tsvector('search_english', search_words(NEW.body)));
    RETURN NULL;
END $$;

CREATE TRIGGER search_new AFTER INSERT ON issues FOR EACH ROW EXECUTE FUNCTION search_issue();
CREATE TRIGGER search_edited AFTER UPDATE OF title, body ON issues FOR EACH ROW
    WHEN (OLD.title <> NEW.title OR OLD.body <> NEW.body) EXECUTE FUNCTION search_issue();
CREATE TRIGGER search_new AFTER INSERT ON comments FOR EACH ROW
    WHEN (NOT NEW.author_is_bot) EXECUTE FUNCTION search_comment();
CREATE TRIGGER search_edited AFTER UPDATE OF body ON comments FOR EACH ROW
    WHEN (NOT NEW.author_is_bot AND OLD.body <> NEW.body) EXECUTE FUNCTION search_comment();
"""


def upgrade() -> None:
    op.execute(SCHEMA)
