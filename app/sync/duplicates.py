"""Storing which issue is a duplicate of which."""

from datetime import datetime

from sqlalchemy import delete
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from app.domain.records import LinkSource
from app.store.issues import seems_maintainer
from app.store.tables.mirror import Comment, DuplicateLink, Issue, Repository
from app.sync.claims import claimed_original


def link_duplicate(
    session: Session,
    issue: Issue,
    original_number: int,
    source: LinkSource,
    known_at: datetime,
    comment_id: int | None = None,
) -> None:
    """An issue has one original. A link from a comment gives way to any other, and never replaces one."""
    if original_number == issue.number:
        return
    values = {
        "original_number": original_number,
        "source": source,
        "comment_id": comment_id,
        "known_at": known_at,
    }
    statement = insert(DuplicateLink).values(issue_id=issue.id, repository_id=issue.repository_id, **values)
    replaceable = (
        (DuplicateLink.source == LinkSource.COMMENT) & (DuplicateLink.known_at <= known_at)
        if source is LinkSource.COMMENT
        else DuplicateLink.original_number != original_number
    )
    session.execute(
        statement.on_conflict_do_update(index_elements=["issue_id"], set_=values, where=replaceable)
    )


def unlink_duplicate(session: Session, issue: Issue, *sources: LinkSource) -> None:
    session.execute(
        delete(DuplicateLink).where(DuplicateLink.issue_id == issue.id, DuplicateLink.source.in_(sources))
    )


def link_from_comment(session: Session, issue: Issue, comment: Comment) -> None:
    if comment.author_is_bot:
        return
    original = claimed_original(comment.body, session.get_one(Repository, issue.repository_id).full_name)
    if original and seems_maintainer(
        session, issue.repository_id, comment.author, comment.author_association
    ):
        session.flush()
        link_duplicate(session, issue, original, LinkSource.COMMENT, comment.created_at, comment.id)
