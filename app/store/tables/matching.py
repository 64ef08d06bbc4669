"""The search index. All but `match_scores` is derived from the mirror and can be rebuilt."""

from datetime import datetime
from typing import Any

from pgvector.sqlalchemy import HALFVEC, SPARSEVEC
from sqlalchemy import BigInteger, Computed, Double, Index, Integer, text
from sqlalchemy.dialects.postgresql import ARRAY, BIT
from sqlalchemy.orm import Mapped, mapped_column

from app.store.tables.base import Base, owned_by

DIMENSIONS = 384
TERM_SPACE = 1 << 25


class StoredAnalysis(Base):
    __tablename__ = "analyses"
    __table_args__ = (
        Index(None, "repository_id", "fingerprint"),
        Index(None, "repository_id", "version"),
    )

    issue_id: Mapped[int] = mapped_column(owned_by("issues"), primary_key=True)
    repository_id: Mapped[int] = mapped_column(owned_by("repositories"))
    version: Mapped[str]
    fingerprint: Mapped[str | None]
    """The cause's, if there is one."""
    distinctive: Mapped[bool]
    cause_text: Mapped[str | None]
    known: Mapped[list[str]]
    """Ids of known failures."""
    environment: Mapped[dict[str, Any]]
    detail: Mapped[dict[str, Any]]
    """`Analysis.to_dict()`."""


class Document(Base):
    """What the ranker reads of an issue."""

    __tablename__ = "documents"
    __table_args__ = (
        Index(None, "repository_id", "author", "created_at"),
        Index(None, "repository_id", "version"),
    )

    issue_id: Mapped[int] = mapped_column(owned_by("issues"), primary_key=True)
    repository_id: Mapped[int] = mapped_column(owned_by("repositories"))
    author: Mapped[str | None]
    created_at: Mapped[datetime]
    version: Mapped[int]
    digest: Mapped[int]
    """Of all that went into the analysis and `bag`, so that a stranger's comment does not redo them."""
    bag: Mapped[bytes]
    lines: Mapped[list[int]] = mapped_column(ARRAY(BigInteger))
    """What it added to `line_counts`."""
    template: Mapped[list[int]] = mapped_column(ARRAY(BigInteger))
    """Those of `lines` that were boilerplate when it was indexed."""
    wording: Mapped[str]
    """With `title`, what the model embeds."""
    title: Mapped[str]


class Discussion(Base):
    """People's comments on an issue."""

    __tablename__ = "discussions"

    issue_id: Mapped[int] = mapped_column(owned_by("issues"), primary_key=True)
    bag: Mapped[bytes]
    comments: Mapped[int]
    people: Mapped[int]
    last_comment_at: Mapped[datetime]


class Mention(Base):
    """An issue's body or comments refer to `number`, which may be a pull request or not stored yet."""

    __tablename__ = "mentions"
    __table_args__ = (Index(None, "repository_id", "number"),)

    issue_id: Mapped[int] = mapped_column(owned_by("issues"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    repository_id: Mapped[int] = mapped_column(owned_by("repositories"))
    in_body: Mapped[bool]
    created_at: Mapped[datetime]


class TermVector(Base):
    """Every search scans this table and `embeddings`, so their rows hold nothing else."""

    __tablename__ = "term_vectors"
    __table_args__ = (
        Index(None, "repository_id"),
        Index("term_vectors_errors_idx", "repository_id", postgresql_where=text("errors IS NOT NULL")),
        Index(None, "term_ids", postgresql_using="gin", postgresql_with={"gin_pending_list_limit": 256}),
    )

    issue_id: Mapped[int] = mapped_column(owned_by("issues"), primary_key=True)
    repository_id: Mapped[int] = mapped_column(owned_by("repositories"))
    created_at: Mapped[datetime]
    errors: Mapped[Any | None] = mapped_column(SPARSEVEC(TERM_SPACE))
    terms: Mapped[Any] = mapped_column(SPARSEVEC(TERM_SPACE), nullable=False)
    term_ids: Mapped[list[int]] = mapped_column(ARRAY(Integer))
    """Those of `terms`, by which the search of a large repository picks its rows."""


class Embedding(Base):
    __tablename__ = "embeddings"
    __table_args__ = (
        Index(
            "embeddings_signs_idx", "repository_id", "created_at", postgresql_include=["issue_id", "signs"]
        ),
    )

    issue_id: Mapped[int] = mapped_column(owned_by("issues"), primary_key=True)
    repository_id: Mapped[int] = mapped_column(owned_by("repositories"))
    created_at: Mapped[datetime]
    text: Mapped[Any] = mapped_column(HALFVEC(DIMENSIONS), nullable=False)
    title: Mapped[Any] = mapped_column(HALFVEC(DIMENSIONS), nullable=False)
    signs: Mapped[str] = mapped_column(
        BIT(2 * DIMENSIONS), Computed("binary_quantize(text) || binary_quantize(title)")
    )
    """One bit for each dimension, by which the search of a large repository picks its rows."""


class EmbeddingBacklog(Base):
    """Documents that wait for the model."""

    __tablename__ = "embedding_backlog"
    __table_args__ = (Index(None, "repository_id", "issue_id"),)

    issue_id: Mapped[int] = mapped_column(owned_by("issues"), primary_key=True)
    repository_id: Mapped[int] = mapped_column(owned_by("repositories"))


class IndexSize(Base):
    """Its row is also the lock on a repository's counts."""

    __tablename__ = "index_sizes"

    repository_id: Mapped[int] = mapped_column(owned_by("repositories"), primary_key=True)
    issues: Mapped[int]


class TermCount(Base):
    """In how many of a repository's issues a term occurs. The row in `index_sizes` owns these."""

    __tablename__ = "term_counts"

    repository_id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[int] = mapped_column(primary_key=True)
    issues: Mapped[int] = mapped_column(Integer)


class LineCount(Base):
    """The same for lines, which is how templates are learned."""

    __tablename__ = "line_counts"

    repository_id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[int] = mapped_column(primary_key=True)
    issues: Mapped[int] = mapped_column(Integer)


class MatchScore(Base):
    """How strong a new issue's best match was: what `min_confidence: auto` compares the next one with."""

    __tablename__ = "match_scores"
    __table_args__ = (Index(None, "repository_id", "issue_id"),)

    issue_id: Mapped[int] = mapped_column(owned_by("issues"), primary_key=True)
    repository_id: Mapped[int] = mapped_column(owned_by("repositories"))
    confidence: Mapped[float] = mapped_column(Double)
    linked: Mapped[bool]
