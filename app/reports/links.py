"""The earlier issues that triage considered, as far as the viewer may see them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, exists, or_, select
from sqlalchemy.orm import Session, aliased

from app.reports.issues import IssueSummary, among, summaries
from app.store.tables.ledger import Decision, Outcome, Suggestion
from app.store.tables.mirror import Issue, Repository

WITHHELD = "This is not shown, as it may name a repository that you cannot see."


@dataclass(frozen=True)
class Candidate:
    issue: IssueSummary
    confidence: float
    same_error: bool
    reason: str
    linked: bool
    """The comment holds it."""
    outcome: Outcome | None
    outcome_by: str | None


def may_see(visible: Collection[int]) -> ColumnElement[bool]:
    """A condition on `Repository`. A public one, such as an upstream library, is anyone's to see."""
    return or_(among(Repository.id, list(visible)), ~Repository.private)


def naming_hidden(session: Session, issue_ids: Sequence[int], visible: Collection[int]) -> set[int]:
    """Those whose stored comment and reasons may quote a repository that has since been made private."""
    return set(
        session.scalars(
            select(Suggestion.issue_id)
            .join(Issue, Issue.id == Suggestion.target_id)
            .join(Repository, Repository.id == Issue.repository_id)
            .where(among(Suggestion.issue_id, issue_ids), ~may_see(visible))
        )
    )


def wording_of(decision: Decision, hidden: Collection[int]) -> tuple[str, str | None]:
    """Its reason and its comment. `hidden` comes from `naming_hidden`."""
    if decision.issue_id in hidden:
        return WITHHELD, decision.comment and WITHHELD
    return decision.reason, decision.comment


def candidates(
    session: Session, issue_ids: Sequence[int], visible: Collection[int]
) -> dict[int, list[Candidate]]:
    """Each issue's, best first."""
    target = aliased(Issue)
    is_seen = exists().where(
        target.id == Suggestion.target_id, Repository.id == target.repository_id, may_see(visible)
    )
    rows = session.scalars(
        select(Suggestion).where(among(Suggestion.issue_id, issue_ids), is_seen).order_by(Suggestion.rank)
    ).all()
    targets = summaries(session, [row.target_id for row in rows])
    found: dict[int, list[Candidate]] = {issue_id: [] for issue_id in issue_ids}
    for row in rows:
        if issue := targets.get(row.target_id):
            found[row.issue_id].append(
                Candidate(
                    issue, row.confidence, row.same_error, row.reason, row.linked, row.outcome, row.outcome_by
                )
            )
    return found
