"""Reading one issue and what hangs on it."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.domain.records import MAINTAINER_ASSOCIATIONS, Role
from app.store.tables.mirror import Comment, Issue, IssueEvent, Permission


def find_issue(session: Session, repository_id: int, number: int) -> Issue | None:
    if not 0 < number < 2**63:
        return None
    return session.scalar(select(Issue).where(Issue.repository_id == repository_id, Issue.number == number))


def lock_issue(session: Session, issue_id: int) -> Issue | None:
    """The issue as it is now, held against other writers until the transaction ends."""
    session.flush()
    return session.get(Issue, issue_id, with_for_update={"key_share": True}, populate_existing=True)


def comments_of(session: Session, issue_id: int) -> list[Comment]:
    """Oldest first. Within one second GitHub's ids give the order, as ours follow the webhooks'."""
    query = select(Comment).where(Comment.issue_id == issue_id)
    return list(session.scalars(query.order_by(Comment.created_at, Comment.github_id, Comment.id)))


def events_of(session: Session, issue_id: int) -> list[IssueEvent]:
    query = select(IssueEvent).where(IssueEvent.issue_id == issue_id)
    return list(session.scalars(query.order_by(IssueEvent.created_at, IssueEvent.id)))


def seems_maintainer(session: Session, repository_id: int, login: str | None, association: str) -> bool:
    """By the cached permission, else by association. Good for reading history, never for authorising."""
    cached = session.get(Permission, (repository_id, login.lower())) if login else None
    return cached.role >= Role.TRIAGE if cached else association in MAINTAINER_ASSOCIATIONS
