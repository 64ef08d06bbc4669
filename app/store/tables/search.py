"""The words that the dashboard searches. Triggers write them; code only reads."""

from sqlalchemy import Index
from sqlalchemy.dialects.postgresql import TSVECTOR
from sqlalchemy.orm import Mapped, mapped_column

from app.store.tables.base import Base, owned_by


class SearchText(Base):
    """An issue's title (weight A) and body (C), or one person's comment (D)."""

    __tablename__ = "search_texts"
    __table_args__ = (Index(None, "words", postgresql_using="gin"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    issue_id: Mapped[int] = mapped_column(owned_by("issues"), index=True)
    comment_id: Mapped[int | None] = mapped_column(owned_by("comments"), index=True)
    words: Mapped[str] = mapped_column(TSVECTOR)
