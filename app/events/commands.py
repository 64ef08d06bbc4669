"""Carrying out the `/samecause` commands in an issue's comments, each once."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import sha256

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from app.actions import ledger
from app.domain.actions import Action, Assumptions, Kind, Origin
from app.domain.errors import UserError
from app.domain.modes import Mode
from app.domain.records import Role
from app.events.command_syntax import PREFIX, Command, Verb, command_line, parse_command
from app.runtime import Runtime
from app.store.issues import COMMENT_ORDER, find_issue, lock_issue
from app.store.suggestions import suggestions_of
from app.store.tables.ledger import Hold, Outcome
from app.store.tables.mirror import Comment, DuplicateLink, Issue, Repository
from app.sync.permissions import role_of
from app.triage.draft import Draft
from app.triage.feedback import mark_duplicate, reject_link
from app.triage.live import triage_issue
from app.triage.markdown import code_span

# As long as catch-up looks back for new issues. An older command may no longer be meant, but for keep-open.
MAX_AGE = timedelta(days=3)
# A command from before adoption was meant for an earlier server, unless its own webhook did the adopting.
WEBHOOK_LAG = timedelta(minutes=5)

HELP = f"""People with triage rights can start a line of a comment with:

| Command | What it does |
|---|---|
| `{PREFIX} similar` | Looks for earlier issues like this one |
| `{PREFIX} duplicate #123` | Records this issue as a duplicate, and closes it |
| `{PREFIX} not-duplicate` | Removes my links for good, or just one if you add its number. The reporter can use it too |
| `{PREFIX} keep-open` | Keeps this issue from ever being marked stale |
| `{PREFIX} help` | Shows this list |"""


@dataclass(frozen=True)
class _Request:
    comment_id: int
    by: str
    now: datetime

    def action(self, kind: Kind, body: str, occasion: str | None = None) -> Action:
        return Action(
            kind,
            occasion or f"command:{self.comment_id}",
            f"{self.by} gave a command.",
            body=body,
            comment_id=self.comment_id if kind is Kind.REACT else None,
        )


def run_commands(runtime: Runtime, repository: Repository, issue: Issue) -> None:
    """The caller holds the issue's lock."""
    now = runtime.clock()
    with runtime.db.transaction() as session:
        comments = session.scalars(
            select(Comment).where(Comment.issue_id == issue.id, _waits(repository)).order_by(*COMMENT_ORDER)
        ).all()
    for comment in comments:
        line = command_line(comment.body)
        if line is None or comment.author is None or comment.github_id is None:
            continue
        request = _Request(comment.github_id, comment.author, now)
        meant = now - comment.created_at < MAX_AGE or _verb(line) is Verb.KEEP_OPEN
        obeyed = meant and repository.mode is not Mode.PAUSED and _may(runtime, issue, comment.author, line)
        asked = obeyed and _verb(line) is Verb.SIMILAR
        draft = triage_issue(runtime, issue.id, asked=True) if asked else None
        with runtime.db.transaction() as session:
            if obeyed and (locked := lock_issue(session, issue.id)):
                actions = _answer(session, locked, line, request, draft)
                ledger.record(session, locked, actions, Origin.PERSON, now)
            session.execute(update(Comment).where(Comment.id == comment.id).values(command_handled=True))


def issues_with_commands(session: Session, repository: Repository) -> list[int]:
    query = (
        select(Comment.issue_id).join(Issue).where(Issue.repository_id == repository.id, _waits(repository))
    )
    return list(session.scalars(query.distinct()))


def _waits(repository: Repository) -> ColumnElement[bool]:
    """The comment may hold a command that has not been handled."""
    is_ours = Comment.created_at > repository.adopted_at - WEBHOOK_LAG
    return ~Comment.command_handled & ~Comment.author_is_bot & is_ours & Comment.body.icontains(PREFIX)


def _may(runtime: Runtime, issue: Issue, login: str, line: str) -> bool:
    word = line.partition(" ")[0]
    if login == issue.author and _verb(word) is Verb.NOT_DUPLICATE:
        # The reporter may overrule the bot, but not a maintainer.
        with runtime.db.transaction() as session:
            if session.get(DuplicateLink, issue.id) is None:
                return True
    return role_of(runtime, issue.repository_id, login) >= Role.TRIAGE


def _verb(line: str) -> Verb | None:
    with suppress(UserError):
        return parse_command(line).verb
    return None


def _answer(
    session: Session, issue: Issue, line: str, request: _Request, draft: Draft | None
) -> list[Action]:
    try:
        actions = _carry_out(session, issue, parse_command(line), request, draft)
    except UserError as mistake:
        # The occasion is the mistake and who made it, so that repeating it draws no second reply.
        occasion = f"mistake:{request.by.lower()}:{sha256(str(mistake).encode()).hexdigest()[:16]}"
        return [
            request.action(Kind.REACT, "confused", f"mistake in:{request.comment_id}"),
            request.action(Kind.POST_COMMENT, str(mistake), occasion),
        ]
    return [request.action(Kind.REACT, "+1"), *actions]


def _carry_out(
    session: Session, issue: Issue, command: Command, request: _Request, draft: Draft | None
) -> list[Action]:
    match command.verb:
        case Verb.HELP:
            return [request.action(Kind.POST_COMMENT, HELP)]
        case Verb.SIMILAR:
            if draft is None or draft.links:
                return []
            why = code_span(draft.reason, 300)
            return [request.action(Kind.POST_COMMENT, f"I found no earlier issue to link. {why}")]
        case Verb.KEEP_OPEN:
            hold = insert(Hold).values(issue_id=issue.id, held_by=request.by, created_at=request.now)
            session.execute(hold.on_conflict_do_nothing())
            return []
        case Verb.DUPLICATE:
            return _close_as_duplicate(session, issue, command, request)
        case Verb.NOT_DUPLICATE:
            _reject(session, issue, command, request)
            return []


def _close_as_duplicate(session: Session, issue: Issue, command: Command, request: _Request) -> list[Action]:
    full_name = session.get_one(Repository, issue.repository_id).full_name
    if (command.repository or full_name).lower() != full_name.lower():
        raise UserError("The original must be an issue of this repository.")
    original = find_issue(session, issue.repository_id, command.number or 0)
    if original is None:
        raise UserError(f"I know no issue {command.number} in this repository.")
    mark_duplicate(session, issue, original, request.now)
    close = Action(
        Kind.CLOSE,
        f"command:{request.comment_id}",
        f"{request.by} called it a duplicate of #{original.number}.",
        close_reason="duplicate",
        duplicate_of_id=original.github_id,
        assumes=Assumptions(is_open=True),
    )
    return [close]


def _reject(session: Session, issue: Issue, command: Command, request: _Request) -> None:
    targets = []
    for suggestion in suggestions_of(session, issue.id):
        target = session.get_one(Issue, suggestion.target_id)
        home = session.get_one(Repository, target.repository_id).full_name
        named = target.number == command.number and (command.repository or home).lower() == home.lower()
        # A same error that the reporter cited is in no comment, but gave the label.
        ours = suggestion.linked or suggestion.same_error or suggestion.outcome is Outcome.REJECTED
        if named or (command.number is None and ours):
            targets.append(target.id)
    if not targets:
        which = "any issue" if command.number is None else f"issue {command.number}"
        raise UserError(f"I have not linked {which} here, so there is nothing to remove.")
    for target_id in targets:
        reject_link(session, issue, target_id, request.by, request.now)
