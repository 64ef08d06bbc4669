"""A repository's labels. Their names ignore case, as on GitHub."""

from sqlalchemy import delete, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from app.store.tables.mirror import Issue, Label


def stored_label(session: Session, repository_id: int, name: str) -> str | None:
    """The label as the repository spells it."""
    query = select(Label.name).where(Label.repository_id == repository_id)
    return session.scalar(query.where(func.lower(Label.name) == func.lower(name)))


def add_label(session: Session, repository_id: int, name: str) -> None:
    session.execute(insert(Label).values(repository_id=repository_id, name=name).on_conflict_do_nothing())


def replace_label(session: Session, repository_id: int, old: str, new: str | None) -> None:
    """Rename a label, or with None delete it. GitHub changes every issue that has it, and sends no event for them."""
    session.execute(delete(Label).where(Label.repository_id == repository_id, Label.name == old))
    holders = select(Issue).where(Issue.repository_id == repository_id, Issue.labels.contains([old]))
    for issue in session.scalars(holders.order_by(Issue.id).with_for_update(key_share=True)):
        renamed = (new if name == old else name for name in issue.labels)
        issue.labels = list(dict.fromkeys(filter(None, renamed)))
    if new is not None:
        add_label(session, repository_id, new)
