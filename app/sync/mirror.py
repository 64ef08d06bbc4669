"""The one path by which issues, comments and events enter the store: webhooks, reads, files and replay.

Everything here can be repeated, and takes its input in any order: what is older than the store is ignored.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from app.domain.records import Actor, CommentRecord, EventKind, EventRecord, IssueRecord, LinkSource, Thread
from app.domain.text import storable
from app.matching.index import forget_issue
from app.store.issues import comments_of, events_of, find_issue, lock_issue
from app.store.suggestions import revisit_linking
from app.store.tables.mirror import Comment, DuplicateLink, Issue, IssueEvent, Tombstone
from app.sync.duplicates import link_from_comment, unlink_duplicate

# The executor notes each write by our clock, and GitHub then reports it by its own.
ECHO_WINDOW = timedelta(seconds=60)


@dataclass(frozen=True)
class Seen:
    """The rows that an issue had before a read from GitHub. Only these may be removed as missing from it."""

    comment_ids: frozenset[int]
    event_ids: frozenset[int]


def upsert_issue(session: Session, repository_id: int, record: IssueRecord) -> Issue | None:
    """The stored issue, locked until the transaction ends; None if it was deleted on GitHub."""
    return _upsert_issue(session, repository_id, record)[0]


def store_thread(session: Session, repository_id: int, thread: Thread) -> Issue | None:
    """Add an issue and its comments. Stored comments that the thread lacks stay."""
    issue, is_new = _upsert_issue(session, repository_id, thread.issue)
    if issue is not None:
        _merge_comments(session, issue, thread.comments, [] if is_new else comments_of(session, issue.id))
    return issue


def differs(issue: Issue, record: IssueRecord) -> bool:
    return any(getattr(issue, name) != value for name, value in _issue_values(record).items())


def upsert_comments(session: Session, issue: Issue, records: Iterable[CommentRecord]) -> None:
    lock_issue(session, issue.id)
    _merge_comments(session, issue, records, comments_of(session, issue.id))


def add_event(session: Session, issue: Issue, record: EventRecord) -> None:
    if record.actor.is_bot and _is_echo(session, issue, record):
        return
    session.execute(insert(IssueEvent).values(_event_values(issue, record)).on_conflict_do_nothing())


def seen(session: Session, issue_id: int) -> Seen:
    return Seen(
        frozenset(session.scalars(select(Comment.id).where(Comment.issue_id == issue_id))),
        frozenset(session.scalars(select(IssueEvent.id).where(IssueEvent.issue_id == issue_id))),
    )


def replace_comments(session: Session, issue: Issue, records: list[CommentRecord], before: Seen) -> None:
    """Make the store hold the issue's full list of comments, as just read."""
    upsert_comments(session, issue, records)
    present = {record.github_id for record in records}
    for comment in comments_of(session, issue.id):
        if comment.id in before.comment_ids and comment.github_id not in present:
            _remove_comment(session, issue, comment)


def replace_events(session: Session, issue: Issue, records: list[EventRecord], before: Seen) -> None:
    """The same for events. GitHub lists no edits, so those stay."""
    session.execute(
        delete(IssueEvent).where(IssueEvent.id.in_(before.event_ids), IssueEvent.kind != EventKind.EDITED)
    )
    if records:
        values = [_event_values(issue, record) for record in records]
        session.execute(insert(IssueEvent).on_conflict_do_nothing(), values)


def delete_comment(session: Session, issue: Issue, github_id: int) -> None:
    lock_issue(session, issue.id)
    _bury(session, issue.repository_id, "comment", github_id)
    query = select(Comment).where(Comment.issue_id == issue.id, Comment.github_id == github_id)
    if comment := session.scalar(query):
        _remove_comment(session, issue, comment)


def delete_issue(session: Session, repository_id: int, number: int) -> None:
    """For an issue that was deleted or transferred. Issues whose comment links it are triaged again."""
    _bury(session, repository_id, "issue", number)
    session.execute(
        delete(DuplicateLink).where(
            DuplicateLink.repository_id == repository_id, DuplicateLink.original_number == number
        )
    )
    if issue := find_issue(session, repository_id, number):
        revisit_linking(session, Issue.id == issue.id)
        forget_issue(session, issue.id)
        session.delete(issue)
        session.flush()


def _upsert_issue(session: Session, repository_id: int, record: IssueRecord) -> tuple[Issue | None, bool]:
    if session.get(Tombstone, (repository_id, "issue", record.number)):
        return None, False
    values = _issue_values(record)
    statement = insert(Issue).values(repository_id=repository_id, number=record.number, **values)
    if created := session.scalar(statement.on_conflict_do_nothing().returning(Issue)):
        return created, True
    found = find_issue(session, repository_id, record.number)
    if found is None:
        # Only its id clashed: it was transferred here from another repository of ours.
        moved = session.scalars(select(Issue).where(Issue.github_id == record.github_id)).one()
        delete_issue(session, moved.repository_id, moved.number)
        return session.scalars(statement.returning(Issue)).one(), True
    issue = lock_issue(session, found.id)
    if issue is None:
        return None, False
    # A history file's dates are no evidence against what GitHub says.
    first_from_github = issue.github_id is None and record.github_id is not None
    if record.updated_at >= issue.updated_at or first_from_github:
        if (issue.title, issue.body) != (values["title"], values["body"]):
            issue.revision += 1
        if (issue.state, record.state) == ("closed", "open"):
            issue.fixed_by_pull = issue.fixed_by_commit = None
            unlink_duplicate(session, issue, *LinkSource)
        for name, value in values.items():
            setattr(issue, name, value)
    return issue, False


def _issue_values(record: IssueRecord) -> dict[str, Any]:
    values: dict[str, Any] = {
        "title": storable(record.title),
        "body": storable(record.body),
        "created_at": record.created_at,
        "updated_at": record.updated_at,
        "milestone": record.milestone and storable(record.milestone),
        "issue_type": record.issue_type and storable(record.issue_type),
        **_author_values(record.author),
    }
    if record.state is not None:
        reason = record.state_reason and storable(record.state_reason)
        values |= {"state": record.state, "state_reason": reason, "closed_at": record.closed_at}
    for name in ("labels", "assignees"):
        if (names := getattr(record, name)) is not None:
            values[name] = [storable(item) for item in names]
    for name in ("github_id", "locked", "upvotes", "comment_count"):
        if (value := getattr(record, name)) is not None:
            values[name] = value
    return values


def _author_values(author: Actor) -> dict[str, Any]:
    return {
        "author": author.login and storable(author.login),
        "author_is_bot": author.is_bot,
        "author_association": storable(author.association),
    }


def _merge_comments(
    session: Session, issue: Issue, records: Iterable[CommentRecord], stored: list[Comment]
) -> None:
    by_id = {comment.github_id: comment for comment in stored if comment.github_id is not None}
    unclaimed = list(stored)
    changed: list[Comment] = []
    for record in records:
        values = {
            "body": storable(record.body),
            "created_at": record.created_at,
            "updated_at": record.updated_at,
            "thumbs_up": record.thumbs_up,
            "thumbs_down": record.thumbs_down,
            **_author_values(record.author),
        }
        comment = by_id.get(record.github_id or 0) or _claim_twin(unclaimed, record, values)
        if comment is None:
            if record.github_id and session.get(
                Tombstone, (issue.repository_id, "comment", record.github_id)
            ):
                continue
            comment = Comment(issue_id=issue.id, **values)
            session.add(comment)
            changed.append(comment)
        elif record.updated_at >= comment.updated_at and (record.github_id or not comment.github_id):
            if comment.body != values["body"]:
                session.execute(delete(DuplicateLink).where(DuplicateLink.comment_id == comment.id))
                changed.append(comment)
            for name, value in values.items():
                setattr(comment, name, value)
        if record.github_id is not None:
            comment.github_id = record.github_id
            by_id[record.github_id] = comment
    if any(not comment.author_is_bot for comment in changed):
        issue.revision += 1
    for comment in changed:
        link_from_comment(session, issue, comment)


def _claim_twin(unclaimed: list[Comment], record: CommentRecord, values: dict[str, Any]) -> Comment | None:
    """The stored comment that is this one, where a history file left one of the two without an id."""
    for comment in unclaimed:
        if (
            None in (comment.github_id, record.github_id)
            and (comment.created_at, comment.author) == (record.created_at, values["author"])
            and (record.github_id or comment.github_id or comment.body == values["body"])
        ):
            unclaimed.remove(comment)
            return comment
    return None


def _remove_comment(session: Session, issue: Issue, comment: Comment) -> None:
    if not comment.author_is_bot:
        issue.revision += 1
    session.delete(comment)
    session.flush()


def _event_values(issue: Issue, record: EventRecord) -> dict[str, Any]:
    return {
        "issue_id": issue.id,
        "kind": record.kind,
        "label": storable(record.label),
        "actor": record.actor.login and storable(record.actor.login),
        "actor_is_bot": record.actor.is_bot,
        "created_at": record.created_at,
    }


def _is_echo(session: Session, issue: Issue, record: EventRecord) -> bool:
    related = [
        e for e in events_of(session, issue.id) if e.label == record.label and e.kind != EventKind.EDITED
    ]
    return any(
        (event.kind, event.actor) == (record.kind, record.actor.login)
        and abs(event.created_at - record.created_at) < ECHO_WINDOW
        for event in related[-1:]
    )


def _bury(session: Session, repository_id: int, kind: str, key: int) -> None:
    session.execute(
        insert(Tombstone).values(repository_id=repository_id, kind=kind, key=key).on_conflict_do_nothing()
    )
