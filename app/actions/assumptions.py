"""Whether an action still makes sense, by what the store now holds."""

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from app.actions.ledger import ASSUMPTIONS
from app.domain.actions import Kind, Origin, State, claims_of
from app.domain.records import EventKind
from app.store.issues import events_of
from app.store.tables.ledger import ActionRow
from app.store.tables.mirror import Comment, Issue, Repository


def objection(session: Session, action: ActionRow, issue: Issue) -> str | None:
    """Why the action must not be sent, if there is a reason."""
    assumes = ASSUMPTIONS.validate_python(action.assumes)
    is_sweep = action.origin is Origin.SWEEP
    if issue.locked and (is_sweep or action.kind in (Kind.POST_COMMENT, Kind.REACT)):
        return "The issue is locked."
    if is_sweep and (other := session.get_one(Repository, issue.repository_id).other_stale_bot):
        return f"Another stale bot runs from {other}."
    if assumes.is_open is not None and assumes.is_open != (issue.state == "open"):
        return f"The issue is now {issue.state}."
    for label in assumes.has_labels:
        if not issue.has_label(label):
            return f"The label {label} is gone."
    for label in assumes.lacks_labels:
        if issue.has_label(label):
            return f"The issue now has the label {label}."
    if assumes.labels_within is not None:
        allowed = {label.casefold() for label in assumes.labels_within}
        if added := [label for label in issue.labels if label.casefold() not in allowed]:
            return f"The issue now has the label {added[0]}."
    if assumes.claims is not None and assumes.claims != claims_of(issue.milestone, issue.assignees):
        return "Its milestone or assignees changed."
    if assumes.quiet_since is not None:
        spoke = exists().where(
            Comment.issue_id == issue.id, ~Comment.author_is_bot, Comment.created_at > assumes.quiet_since
        )
        if session.scalar(select(spoke)):
            return "Someone has commented since."
    for needed in filter(None, (action.previous_id, action.post_id)):
        if session.get_one(ActionRow, needed).state is not State.DONE:
            return "The action that it follows was not done."
    if action.post_id and not session.scalar(select(exists().where(Comment.github_id == action.comment_id))):
        return "Someone deleted the comment."
    if action.kind is Kind.ADD_LABEL and _removed_since(session, action):
        return f"Someone removed the label {action.label}."
    return None


def _removed_since(session: Session, action: ActionRow) -> bool:
    return any(
        event.kind is EventKind.UNLABELED
        and not event.actor_is_bot
        and event.label.casefold() == (action.label or "").casefold()
        and event.created_at > action.created_at
        for event in events_of(session, action.issue_id)
    )
