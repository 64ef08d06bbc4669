"""The words that the dashboard searches, which triggers write, and the indexes that only it needs."""

from sqlalchemy import Index, func, literal_column
from sqlalchemy.dialects.postgresql import TSVECTOR
from sqlalchemy.orm import Mapped, mapped_column

from app.store.tables.base import Base, owned_by
from app.store.tables.index import StoredAnalysis
from app.store.tables.ledger import CandidateRow
from app.store.tables.mirror import Comment, Issue


class SearchText(Base):
    """An issue's title (weight A) and body (C), or one person's comment (D)."""

    __tablename__ = "search_texts"
    __table_args__ = (Index(None, "words", postgresql_using="gin"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    document_id: Mapped[int] = mapped_column(owned_by("documents"), index=True)
    comment_id: Mapped[int | None] = mapped_column(owned_by("comments"), index=True)
    words: Mapped[str] = mapped_column(TSVECTOR)


TITLE_WORDS = func.ts_filter(SearchText.words, literal_column("""'{a}'::"char"[]"""))

Index(
    "search_texts_title_idx",
    TITLE_WORDS,
    postgresql_using="gin",
    postgresql_where=SearchText.comment_id.is_(None),
)
Index(
    "issues_summary_idx",
    Issue.repository_id,
    Issue.state,
    Issue.id,
    postgresql_include=["created_at", "closed_at"],
)
Index(
    "analyses_errors_idx",
    StoredAnalysis.repository_id,
    StoredAnalysis.document_id,
    postgresql_include=["fingerprint", "kind"],
    postgresql_where=StoredAnalysis.fingerprint.is_not(None),
)
# The next one has these rows too, but the planner takes it for large, and starts parallel workers to read it.
Index("candidates_judged_idx", CandidateRow.repository_id, postgresql_where=CandidateRow.outcome.is_not(None))
Index(
    "candidates_feedback_idx",
    CandidateRow.repository_id,
    CandidateRow.created_at,
    postgresql_where=CandidateRow.outcome.is_not(None) | (CandidateRow.thumbs_up != CandidateRow.thumbs_down),
)
Index("issues_newest_open_idx", Issue.repository_id, Issue.created_at, postgresql_where=Issue.state == "open")
Index("comments_author_idx", func.lower(Comment.author), Comment.issue_id)
Index("issues_author_idx", Issue.repository_id, func.lower(Issue.author))
Index(
    "issues_open_idx",
    Issue.repository_id,
    Issue.id,
    postgresql_include=[
        "number",
        "author",
        "author_is_bot",
        "author_association",
        "comment_count",
        "pinned",
        "created_at",
    ],
    postgresql_where=Issue.state == "open",
)
