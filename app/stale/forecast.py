"""What a sweep of a whole repository would do, from the mirror alone. Nothing here writes."""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.config.model import Policy, StalePolicy
from app.domain.modes import Mode
from app.domain.turns import CAN_GO_STALE
from app.github.needs import WRITE_PULL_REQUESTS
from app.stale.approval import needs_approval
from app.stale.decide import ADVANCING, Decision, Step, Waits, decide
from app.stale.gather import closed_with_loose_ends, gather_facts, has_label, open_issues
from app.stale.pull_requests import swept_pull_requests
from app.store.repositories import config_of
from app.store.tables.mirror import Issue, Repository
from app.store.tables.stale import Turn
from app.sync.installations import lacking

_BATCH = 2000
# How many decisions past a limit a sweep keeps, to stand in for steps that GitHub shows to be no longer due.
_SPARE = 1000
_DEFAULT = Policy()
_BRIEF_BATCH = 150
_BRIEF_DEPTH = 2000


@dataclass(frozen=True)
class Forecast:
    """Each list has the longest idle first."""

    steps: tuple[Decision, ...]
    """What the sweep does."""
    deferred: tuple[Decision, ...]
    """Due as well, but past the limit."""
    upcoming: tuple[Decision, ...]
    """To be marked or closed at their `due_at`, soonest first."""
    held_back: tuple[Decision, ...]
    """Due, but waiting for an answer from GitHub or for approval."""
    left: tuple[Decision, ...]
    observing: str | None
    """Why the steps are only recorded, if they are."""


@dataclass(frozen=True)
class Plan:
    forecast: Forecast
    """Of the issues that the sweep may act on or read again."""
    passed_over: int
    """How many others there are."""
    deferred: Counter[StalePolicy | None]
    """How many of those are due, far past the limit, under each policy. None stands for undoing."""


def forecast_sweep(session: Session, repository: Repository, now: datetime) -> Forecast:
    """Every open issue, by its stored turn, and the closed ones that have something to undo."""
    return _sorted_out(_every_issue(session, repository, now), now, why_observing(session, repository))


def plan_sweep(session: Session, repository: Repository, now: datetime) -> Plan:
    """The same, but it holds on to few decisions, however many issues are open."""
    kept: list[Decision] = []
    due: dict[tuple[StalePolicy | None, bool], list[Decision]] = defaultdict(list)
    passed_over, deferred = 0, Counter[StalePolicy | None]()
    for decision in _every_issue(session, repository, now):
        if decision.is_due(now) and not decision.waits:
            advances = decision.step in ADVANCING
            longest_idle = due[decision.policy, advances]
            insort(longest_idle, decision, key=_idleness)
            if len(longest_idle) > (decision.policy or _DEFAULT).limit + _SPARE:
                longest_idle.pop()
                passed_over += 1
                deferred[decision.policy if advances else None] += 1
        elif decision.mark or decision.waits is Waits.FOR_GITHUB:
            kept.append(decision)
        else:
            passed_over += 1
    forecast = _sorted_out(chain(kept, *due.values()), now, why_observing(session, repository))
    return Plan(forecast, passed_over, deferred)


def forecast_pull_requests(
    session: Session, repository: Repository, now: datetime, *, brief: bool = False
) -> Forecast:
    """The same for pull requests. A `brief` one, for a page, looks at the longest idle only."""
    ids = session.scalars(swept_pull_requests(repository, now).limit(_BRIEF_DEPTH if brief else None))
    decisions = _decisions(session, list(ids), config_of(repository).stale_pull_requests, now, _BRIEF_BATCH)
    return _sorted_out(decisions, now, why_observing_pull_requests(session, repository))


def brief_forecast(session: Session, repository: Repository, now: datetime, most: int = 100) -> Forecast:
    """The next sweep's forecast, quickly enough for a page: it looks at the longest idle candidates only.

    Each list but `steps` holds at most `most`, and `left` only issues that are marked.
    """
    policies = config_of(repository).stale
    at = max(now, repository.next_sweep_at or now)
    candidates = open_issues(repository).add_columns(Turn.active_at)
    if all(policy.goes_by_turn for policy in policies):
        candidates = candidates.where(Turn.whose.in_(CAN_GO_STALE))
    # Labels are in the wide rows. Looked up by key, only the candidates' are read, and with OFFSET 0 only once.
    idle = candidates.subquery()
    labelled = select(has_label(policy.label for policy in policies)).where(Issue.id == idle.c.id)
    read = select(idle, labelled.scalar_subquery().label("is_marked")).offset(0).subquery()
    place = func.row_number().over(partition_by=read.c.is_marked, order_by=(read.c.active_at, read.c.id))
    ranked = select(read.c.id, read.c.is_marked, place.label("place")).subquery()
    rows = session.execute(
        select(ranked).where(ranked.c.place <= _BRIEF_DEPTH).order_by(ranked.c.place)
    ).all()
    decisions: list[Decision] = []
    for wanted, enough in ((True, most), (False, most + sum(policy.limit for policy in policies))):
        ids = [issue_id for issue_id, is_marked, _ in rows if is_marked == wanted]
        for decision in _decisions(session, ids, policies, at, _BRIEF_BATCH):
            if decision.mark or decision.waits or decision.step is not Step.LEAVE:
                decisions.append(decision)
                if not decision.waits and not (enough := enough - 1):
                    break
    forecast = _sorted_out(decisions, at, why_observing(session, repository))
    lists = (forecast.deferred, forecast.upcoming, forecast.held_back, forecast.left)
    deferred, upcoming, held_back, left = (decisions[:most] for decisions in lists)
    return Forecast(forecast.steps, deferred, upcoming, held_back, left, forecast.observing)


def why_observing(session: Session, repository: Repository) -> str | None:
    if why := _why_not_live(repository, repository.other_stale_bot):
        return why
    return "the first sweep is not approved yet" if needs_approval(session, repository) else None


def why_observing_pull_requests(session: Session, repository: Repository) -> str | None:
    """Their policies need no approval, since there are none until the config sets one."""
    if why := _why_not_live(repository, repository.other_pull_request_bot):
        return why
    lacks = lacking(session, repository, WRITE_PULL_REQUESTS)
    return f"the App lacks the permission {WRITE_PULL_REQUESTS}" if lacks else None


def _why_not_live(repository: Repository, other_bot: str | None) -> str | None:
    if repository.mode is Mode.PAUSED:
        return "the repository is paused"
    if not repository.installed:
        return "the App is not installed on it"
    if other_bot:
        return f"another stale bot would close what we mark; retire {other_bot}"
    return None if repository.mode is Mode.LIVE else f"the repository is in {repository.mode} mode"


class Allowance:
    """What is left of each policy's limit. Undoing has a limit of its own, so it never holds up the rest."""

    def __init__(self, already_spent: int = 0) -> None:
        self._already_spent = already_spent
        self._spent: Counter[tuple[StalePolicy | None, bool]] = Counter()

    def has_room(self, decision: Decision) -> bool:
        limit = (decision.policy or _DEFAULT).limit - (
            self._already_spent if decision.step in ADVANCING else 0
        )
        return self._spent[self._key(decision)] < limit

    def spend(self, decision: Decision) -> None:
        self._spent[self._key(decision)] += 1

    @staticmethod
    def _key(decision: Decision) -> tuple[StalePolicy | None, bool]:
        return decision.policy, decision.step in ADVANCING


def _sorted_out(decisions: Iterable[Decision], now: datetime, observing: str | None) -> Forecast:
    allowance = Allowance()
    steps, deferred, upcoming, held_back, left = [], [], [], [], []
    for decision in sorted(decisions, key=_idleness):
        if decision.waits:
            held_back.append(decision)
        elif decision.step is Step.LEAVE:
            left.append(decision)
        elif not decision.is_due(now):
            upcoming.append(decision)
        elif allowance.has_room(decision):
            allowance.spend(decision)
            steps.append(decision)
        else:
            deferred.append(decision)
    upcoming.sort(key=lambda decision: decision.due_at or now)
    return Forecast(
        tuple(steps),
        tuple(deferred),
        tuple(upcoming),
        tuple(held_back),
        tuple(left),
        observing,
    )


def _idleness(decision: Decision) -> tuple[datetime, int]:
    return decision.quiet_since, decision.facts.number


def _every_issue(session: Session, repository: Repository, now: datetime) -> Iterator[Decision]:
    ids = [*session.scalars(open_issues(repository)), *session.scalars(closed_with_loose_ends(repository))]
    return _decisions(session, ids, config_of(repository).stale, now, _BATCH)


def _decisions(
    session: Session, ids: list[int], policies: tuple[StalePolicy, ...], now: datetime, batch: int
) -> Iterator[Decision]:
    for start in range(0, len(ids), batch):
        for facts in gather_facts(session, ids[start : start + batch]):
            decision = decide(facts, policies, now)
            if facts.is_open or decision.step is not Step.LEAVE:
                yield decision
