"""What follows at once from a change to an issue: its turn, unmarking, reopening."""

from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.actions import ledger
from app.domain.actions import Kind, State
from app.domain.modes import Mode
from app.github.errors import GitHubError
from app.runtime import Runtime
from app.stale import marks, writes
from app.stale.case import Case, load_cases
from app.stale.decision import ADVANCING, Step, Verdict, decide
from app.stale.marks import Marker
from app.stale.turns import store_turn
from app.store.issues import lock_issue
from app.store.repositories import config_of
from app.store.tables.mirror import Comment, Issue, Permission, Repository
from app.sync.permissions import role_of
from app.sync.refresh import refresh_issue

_LATEST_COMMENTS = 20
# Longer than for commands: a turn authorises nothing, and a long thread has many speakers.
_ROLES_LAST = timedelta(days=1)
# A maintainer's mark that is older than this waits for a sweep, and so for its limit.
_FRESH = timedelta(hours=1)


def on_activity(runtime: Runtime, issue_id: int) -> None:
    """Call after every mirrored change of the issue."""
    with runtime.db.transaction() as session:
        issue = session.get(Issue, issue_id)
        if issue is None:
            return
        repository = session.get_one(Repository, issue.repository_id)
    if repository.mode is Mode.PAUSED:
        with runtime.db.transaction() as session:
            store_turn(session, repository, issue_id)
        return
    if issue.state == "open":
        # Unmarking must not wait for this. A sweep asks again, and does not act without an answer.
        with suppress(GitHubError):
            learn_roles(runtime, repository, issue_id)
    if _react(runtime, repository, issue_id, is_fresh=not repository.installed):
        refresh_issue(runtime, issue_id)
        _react(runtime, repository, issue_id, is_fresh=True)


def learn_roles(runtime: Runtime, repository: Repository, issue_id: int) -> None:
    """Cache the permissions of the reporter and the latest speakers, for the turn to read."""
    if not repository.installed:
        return
    with runtime.db.transaction() as session:
        author = session.scalar(select(Issue.author).where(Issue.id == issue_id, ~Issue.author_is_bot))
        speakers = session.scalars(
            select(Comment.author)
            .where(Comment.issue_id == issue_id, ~Comment.author_is_bot)
            .order_by(Comment.created_at.desc())
            .limit(_LATEST_COMMENTS)
        ).all()
        logins = {login.lower() for login in (author, *speakers) if login}
        known = session.scalars(
            select(Permission.login).where(
                Permission.repository_id == repository.id,
                Permission.login.in_(logins),
                Permission.checked_at > runtime.clock() - _ROLES_LAST,
            )
        ).all()
    for login in sorted(logins.difference(known)):
        role_of(runtime, repository.id, login)


def judge(session: Session, repository: Repository, issue_id: int, now: datetime) -> Verdict | None:
    """Lock the issue, update its turn, cancel what no longer holds, and decide. None if it is gone."""
    if lock_issue(session, issue_id) is None:
        return None
    store_turn(session, repository, issue_id)
    policies = config_of(repository).stale
    (case,) = load_cases(session, [issue_id])
    if waiting := [d for d in case.deeds if d.state is State.PENDING and _advances(d.kind, d.occasion.step)]:
        anew = decide(_before_advancing(case), policies, now)
        if anew.step not in ADVANCING or anew.quiet_since > waiting[0].occasion.quiet_since:
            ledger.supersede(session, [deed.id for deed in waiting], anew.reason, now)
            (case,) = load_cases(session, [issue_id])
    return decide(case, policies, now)


def _advances(kind: Kind, step: str) -> bool:
    return kind is Kind.CLOSE or step in (marks.WARN, marks.MARK)


def _before_advancing(case: Case) -> Case:
    """Without any write of the step that is under way, each of which would count against the others."""
    steps, states = (marks.WARN, marks.MARK, marks.CLOSE), (State.PENDING, State.SENDING)
    return case._replace(
        deeds=[d for d in case.deeds if d.state not in states or d.occasion.step not in steps]
    )


def _react(runtime: Runtime, repository: Repository, issue_id: int, is_fresh: bool) -> bool:
    """True if the store does not know enough, and the issue must be read from GitHub first."""
    now = runtime.clock()
    with runtime.db.transaction() as session:
        verdict = judge(session, repository, issue_id, now)
        if verdict is None:
            return False
        is_undated = verdict.mark is not None and verdict.mark.at is None and verdict.case.is_open
        if not is_fresh and (is_undated or verdict.step is Step.REOPEN):
            return True
        if _cannot_wait(verdict, repository.live_since or repository.adopted_at, now):
            writes.record(session, repository, verdict, now)
    return False


def _cannot_wait(verdict: Verdict, since: datetime, now: datetime) -> bool:
    mark, case = verdict.mark, verdict.case
    if verdict.step is Step.WARN:
        if mark is None or mark.by is not Marker.MAINTAINER or mark.at is None:
            return False
        # Only the first warning: a maintainer who then adds a comment should not draw another at once.
        is_first = all(deed.occasion.quiet_since < mark.at for deed in case.deeds)
        return is_first and mark.at >= max(since, now - _FRESH)
    is_history = not case.is_open and not case.deeds and (case.closed_at or since) < since
    return verdict.step in (Step.UNMARK, Step.REOPEN) and not is_history
