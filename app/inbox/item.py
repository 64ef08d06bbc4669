"""One issue as the inbox shows it: its thread, the earlier report to compare it with, and what is ready to send."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.actions.marker import without_marker
from app.display.candidates import Candidate, candidate_id, candidates
from app.display.masking import shown
from app.inbox.drafts import Draft, draft_of
from app.inbox.listing import Given, given
from app.inbox.overlap import shared_phrases
from app.inbox.plans import expected
from app.inbox.replies import Reply, problem_replies, request_for_details, saved_replies
from app.store.issues import COMMENT_ORDER, maintainer_rule
from app.store.repositories import config_of
from app.store.tables.inbox import Instruction
from app.store.tables.ledger import CandidateRow, Outcome
from app.store.tables.mirror import Comment, Issue, Label, Repository
from app.triage.gather import GROUNDS, report_of

MOST_COMMENTS = 40
_LABELS_READ_FROM = 3_000
# A weaker candidate is only named, so that no single key closes an issue as its duplicate.
WORTH_COMPARING = 0.15


@dataclass(frozen=True)
class Post:
    author: str | None
    role: str | None
    """`maintainer`, `reporter` or `bot`."""
    body: str
    created_at: datetime


@dataclass(frozen=True)
class Thread:
    comments: list[Post]
    """The latest, oldest first."""
    left_out: int


@dataclass(frozen=True)
class Earlier:
    candidate: Candidate
    body: str
    thread: Thread
    shared: list[str]
    """The phrases that stand in both reports."""


@dataclass(frozen=True)
class Item:
    is_open: bool
    labels: list[str]
    """This and `is_open` are as they will be once the writes that wait are sent."""
    thread: Thread
    candidates: list[Candidate]
    """In the order in which they are offered."""
    earlier: Earlier | None
    draft: Draft | None
    ask: Reply
    replies: list[Reply]
    repository_labels: list[str]
    instructions: list[Given]
    """Newest first."""


def item(
    session: Session,
    repository: Repository,
    issue: Issue,
    compare: int | None,
    visible: Collection[int],
    web_url: str,
    now: datetime,
) -> Item:
    """`compare` is the number of the candidate to show. The default is the best that nobody has rejected."""
    config, state, labels = config_of(repository), expected(session, issue), _labels(session, repository)
    report = report_of(session, issue)
    considered = sorted(candidates(session, [issue.id], visible)[issue.id], key=_precedence)
    mine = select(Instruction).where(Instruction.issue_id == issue.id).order_by(Instruction.id.desc())
    return Item(
        is_open=state.is_open,
        labels=shown(list(state.labels)),
        thread=_thread(session, issue),
        candidates=considered,
        earlier=_earlier(session, issue, considered, compare, visible),
        draft=draft_of(session, issue, web_url, now),
        ask=request_for_details(config, repository.full_name, issue.author, report, labels),
        replies=saved_replies(config, issue.author) + problem_replies(session, repository, issue),
        repository_labels=shown(labels),
        instructions=[given(instruction, issue.number) for instruction in session.scalars(mine)],
    )


def _precedence(one: Candidate) -> tuple[bool, bool, int]:
    """As in the comment: of the linked reports of one error, the first is the original."""
    is_same = one.linked and one.same_error
    return not one.linked, not is_same, one.issue.number if is_same else 0


def _earlier(
    session: Session, issue: Issue, considered: list[Candidate], compare: int | None, visible: Collection[int]
) -> Earlier | None:
    asked = [one for one in considered if one.issue.number == compare]
    likely = [one for one in considered if one.linked or one.confidence >= WORTH_COMPARING]
    best = next(iter(asked or [one for one in likely if one.outcome is not Outcome.REJECTED]), None)
    target_id = best and candidate_id(session, issue.id, best.issue.repository, best.issue.number, visible)
    if best is None or not target_id:
        return None
    target = session.get_one(Issue, target_id)
    body = shown(target.body)
    shared = shared_phrases(shown(f"{issue.title}\n{issue.body}"), f"{best.issue.title}\n{body}")
    reason = GROUNDS.validate_python(session.get_one(CandidateRow, (issue.id, target_id)).grounds).reason
    shared = sorted(dict.fromkeys((*shared, *shown(reason.evidence))), key=len, reverse=True)
    return Earlier(best, body, _thread(session, target), shared)


def _thread(session: Session, issue: Issue) -> Thread:
    by_maintainer = maintainer_rule(issue.repository_id, Comment.author, Comment.author_association)
    rows = session.execute(
        select(Comment, by_maintainer, func.count().over())
        .where(Comment.issue_id == issue.id)
        .order_by(*(column.desc() for column in COMMENT_ORDER))
        .limit(MOST_COMMENTS)
    ).all()
    posts = [
        Post(c.author, _role(c, issue, maintains), shown(without_marker(c.body)), c.created_at)
        for c, maintains, _ in reversed(rows)
    ]
    return Thread(posts, rows[0][2] - len(rows) if rows else 0)


def _role(comment: Comment, issue: Issue, maintains: bool) -> str | None:
    if comment.author_is_bot:
        return "bot"
    return (
        "maintainer"
        if maintains
        else "reporter"
        if comment.author and comment.author == issue.author
        else None
    )


def _labels(session: Session, repository: Repository) -> list[str]:
    """The most used of late first. A history file has no list of labels, but its issues have them."""
    latest = (
        select(Issue.labels).where(Issue.repository_id == repository.id).order_by(Issue.created_at.desc())
    )
    name = func.unnest(latest.limit(_LABELS_READ_FROM).subquery().c.labels).label("name")
    by_use = session.scalars(select(name).group_by("name").order_by(func.count().desc(), "name"))
    listed = session.scalars(
        select(Label.name).where(Label.repository_id == repository.id).order_by(Label.name)
    )
    return list(dict.fromkeys((*by_use, *listed)))
