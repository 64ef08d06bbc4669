"""Queries on the links that triage suggested."""

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from app.store import jobs
from app.store.queue import enqueue
from app.store.tables.ledger import Decision, DecisionKind, Suggestion
from app.store.tables.mirror import Issue


def suggestions_of(session: Session, issue_id: int) -> list[Suggestion]:
    query = select(Suggestion).where(Suggestion.issue_id == issue_id).order_by(Suggestion.rank)
    return list(session.scalars(query))


def revisit_linking(session: Session, targets: ColumnElement[bool]) -> None:
    """Decide again on each issue whose comment links one of `targets`, a condition on `Issue`.

    Call it before those issues are deleted or become private. The stored text, which quotes them, goes at once.
    """
    linking = select(Suggestion.issue_id).join(Issue, Issue.id == Suggestion.target_id)
    decisions = session.execute(
        update(Decision)
        .where(Decision.issue_id.in_(linking.where(Suggestion.linked, targets)))
        .values(comment=None, basis=None, reason="An issue that it linked is no longer there to link.")
        .returning(Decision.issue_id, Decision.kind)
    )
    for issue_id, kind in decisions.all():
        if kind is DecisionKind.TRIAGE:
            enqueue(session, jobs.ISSUE_CHANGED, issue_id=issue_id)
