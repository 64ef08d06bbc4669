"""What each kind of action asks of GitHub, what it changes in our mirror, and how to tell that it landed."""

from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from app.actions.marker import posted_by, with_marker
from app.domain.actions import Kind
from app.domain.records import Actor, CommentRecord, EventKind, EventRecord, IssueRecord
from app.github import writes
from app.github.client import Client
from app.store.issues import comments_of, events_of
from app.store.tables.ledger import ActionRow
from app.store.tables.mirror import Issue
from app.sync import mirror

Answer = CommentRecord | IssueRecord | None

_EVENTS = {
    Kind.ADD_LABEL: EventKind.LABELED,
    Kind.REMOVE_LABEL: EventKind.UNLABELED,
    Kind.CLOSE: EventKind.CLOSED,
    Kind.REOPEN: EventKind.REOPENED,
}
# Between our clock and GitHub's.
_SKEW = timedelta(seconds=5)


def send(client: Client, full_name: str, issue: Issue, action: ActionRow, post: ActionRow | None) -> Answer:
    """One request. `post` is the action that `post_id` names."""
    body, label, comment_id = action.body or "", action.label or "", action.comment_id or 0
    match action.kind:
        case Kind.POST_COMMENT if not comment_id:
            return writes.create_comment(client, full_name, issue.number, with_marker(body, action))
        case Kind.POST_COMMENT | Kind.EDIT_COMMENT:
            return writes.update_comment(client, full_name, comment_id, with_marker(body, post or action))
        case Kind.CLOSE:
            reason = action.close_reason or "not_planned"
            return writes.close_issue(client, full_name, issue.number, reason, action.duplicate_of_id)
        case Kind.REOPEN:
            return writes.reopen_issue(client, full_name, issue.number)
        case Kind.DELETE_COMMENT:
            writes.delete_comment(client, full_name, comment_id)
        case Kind.ADD_LABEL:
            writes.add_label(client, full_name, issue.number, label)
        case Kind.REMOVE_LABEL:
            spelling = next((name for name in issue.labels if name.casefold() == label.casefold()), label)
            writes.remove_label(client, full_name, issue.number, spelling)
        case Kind.REACT:
            writes.add_reaction(client, full_name, comment_id, body)
    return None


def mirror_write(
    session: Session, issue: Issue, action: ActionRow, answer: Answer, bot_login: str, now: datetime
) -> None:
    """Note a write at once, so that the next action's checks do not depend on its webhook."""
    label = action.label or ""
    if isinstance(answer, CommentRecord):
        action.comment_id = answer.github_id
        mirror.upsert_comments(session, issue, [answer])
    elif isinstance(answer, IssueRecord):
        mirror.upsert_issue(session, issue.repository_id, answer)
    elif action.kind is Kind.DELETE_COMMENT:
        mirror.delete_comment(session, issue, action.comment_id or 0)
    elif action.kind is Kind.ADD_LABEL and not issue.has_label(label):
        issue.labels = [*issue.labels, label]
    elif action.kind is Kind.REMOVE_LABEL:
        issue.labels = [name for name in issue.labels if name.casefold() != label.casefold()]
    if action.kind in _EVENTS:
        at = (action.sent_at or now).replace(microsecond=0)
        mirror.add_event(session, issue, EventRecord(_EVENTS[action.kind], at, Actor(bot_login, True), label))


def has_landed(session: Session, issue: Issue, action: ActionRow, bot_login: str) -> bool:
    """Whether a freshly read issue shows the action's earlier request. Edits and reactions are safe to repeat."""
    if action.kind is Kind.POST_COMMENT:
        found = posted_by(action, comments_of(session, issue.id), bot_login)
        action.comment_id = found[0].github_id if found else None
        return bool(found)
    if action.kind is Kind.DELETE_COMMENT:
        return all(comment.github_id != action.comment_id for comment in comments_of(session, issue.id))
    return any(
        event.kind is _EVENTS.get(action.kind)
        and event.label.casefold() == (action.label or "").casefold()
        and (event.actor or "").lower() == bot_login.lower()
        and event.created_at >= (action.sent_at or action.created_at) - _SKEW
        for event in events_of(session, issue.id)
    )
