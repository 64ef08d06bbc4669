"""Keeping each decision, with the candidates that it weighed."""

from datetime import datetime

from sqlalchemy.orm import Session

from app.store.suggestions import suggestions_of
from app.store.tables.ledger import Decision, DecisionKind, Suggestion
from app.store.tables.mirror import Issue
from app.triage.comment import why_it_matches
from app.triage.draft import Draft


def save_decision(
    session: Session, issue: Issue, kind: DecisionKind, draft: Draft, now: datetime
) -> Decision:
    """Replace the issue's decision. The caller holds the issue's row."""
    decision = session.get(Decision, issue.id) or Decision(
        issue_id=issue.id, repository_id=issue.repository_id
    )
    decision.kind, decision.reason, decision.comment = kind, draft.reason, draft.comment
    decision.labels, decision.decided_at = [choice.name for choice in draft.labels], now
    session.add(decision)

    earlier = {row.target_id: row for row in suggestions_of(session, issue.id)}
    linked = {link.issue_id for link in draft.links}
    for rank, link in enumerate(draft.candidates):
        row = earlier.pop(link.issue_id, None) or Suggestion(
            issue_id=issue.id, target_id=link.issue_id, repository_id=issue.repository_id, created_at=now
        )
        row.rank, row.same_error, row.reason = rank, link.same_failure, why_it_matches(link)
        row.confidence = link.match.confidence if link.match else 1.0
        row.linked = link.issue_id in linked
        session.add(row)
    for row in earlier.values():
        if row.outcome is None:
            session.delete(row)
        else:
            row.rank, row.linked = len(draft.candidates), False
    return decision
