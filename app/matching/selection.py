"""Which of an issue's matches are worth a comment."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from app.config.model import Similar
from app.matching.search import Match
from app.store.tables.matching import MatchScore
from app.store.tables.mirror import Issue

# `auto` never links below this, however long it has been silent.
FLOOR = 0.5
BUDGET = 0.10
WINDOW = 200
# A further link must be nearly as good as the first, or it dilutes the comment.
_FURTHER_LINK = 0.5


@dataclass(frozen=True)
class Selection:
    links: tuple[Match, ...]
    reason: str


@dataclass(frozen=True)
class Scored:
    """An earlier issue's best similar match, and whether it was linked."""

    confidence: float
    linked: bool


def choose_links(
    session: Session,
    repository_id: int,
    issue_id: int | None,
    matches: Sequence[Match],
    similar: Similar,
    now: datetime,
) -> Selection:
    """Given an `issue_id`, this counts against the budget of later issues. A preview passes None."""
    # What was opened later has no say, so that an edit does not move an issue's cut.
    opened = session.scalar(select(Issue.created_at).where(Issue.id == issue_id)) if issue_id else now
    earlier = (
        select(MatchScore.confidence, MatchScore.linked)
        .join(Issue, Issue.id == MatchScore.issue_id)
        .where(MatchScore.repository_id == repository_id, Issue.repository_id == repository_id)
        .where(Issue.created_at <= opened, Issue.id != issue_id)
        .order_by(Issue.created_at.desc(), Issue.number.desc())
        .limit(WINDOW)
    )
    recent = [Scored(*row) for row in session.execute(earlier)]
    selection = select_links(matches, similar, recent)
    if issue_id is not None:
        score = vars(score_of(matches, selection))
        row = insert(MatchScore).values(issue_id=issue_id, repository_id=repository_id, **score)
        session.execute(row.on_conflict_do_update(index_elements=["issue_id"], set_=score))
    return selection


def select_links(matches: Sequence[Match], similar: Similar, recent: Sequence[Scored]) -> Selection:
    """`matches` are best first, and `recent` newest first."""
    if not similar.max_links:
        return Selection((), "Links are turned off: similar.max_links is 0.")
    if not matches:
        return Selection((), "No earlier issue resembles it.")
    allowed = [match for match in matches if not match.other_cause]
    if same := [match for match in allowed if match.same_error]:
        return Selection(tuple(same[: similar.max_links]), "An earlier issue has the same error.")
    auto = isinstance(similar.min_confidence, str)
    cut = FLOOR if isinstance(similar.min_confidence, str) else similar.min_confidence
    if not allowed or allowed[0].confidence < cut:
        if matches[0].other_cause:
            return Selection((), f"The closest issue, #{matches[0].number}, has a different cause.")
        return Selection((), f"{_best(matches[0])}, under the cut of {cut:.2f}.")
    best = allowed[0]
    if auto and not _within_budget(best.confidence, recent):
        return Selection((), f"{_best(best)}, which is not among the strongest tenth of recent issues.")
    further = best.confidence * _FURTHER_LINK if auto else cut
    links = [match for match in allowed if match.confidence >= further][: similar.max_links]
    return Selection(tuple(links), f"{_best(best)}.")


def score_of(matches: Sequence[Match], selection: Selection) -> Scored:
    """Same errors are outside the budget."""
    if any(match.same_error for match in matches):
        return Scored(0, False)
    best = max((match.confidence for match in matches if not match.other_cause), default=0)
    return Scored(best, bool(selection.links))


def _within_budget(confidence: float, recent: Sequence[Scored]) -> bool:
    allowance = BUDGET * (len(recent) + 1)
    stronger = sum(score.confidence >= confidence for score in recent)
    # While matches keep getting stronger, each is among the best so far; the count of comments stops that.
    spent = sum(score.linked for score in recent)
    return stronger < allowance and spent < 1.2 * allowance + 1


def _best(match: Match) -> str:
    return f"The best match, #{match.number}, has confidence {match.confidence:.2f}"
