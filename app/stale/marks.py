"""Where an issue stands in the stale cycle, read from the ledger and the issue's events.

Nothing else records it, so a lost webhook or a crash cannot leave a second record behind the truth.
"""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from app.domain.actions import Kind, State
from app.domain.records import EventKind, EventRecord
from app.stale.case import Case, Deed
from app.stale.policies import first_among
from app.stale.timeline import is_by_hand

MARK, WARN, CLOSE, UNMARK, REOPEN = "mark", "warn", "close", "unmark", "reopen"


class Marker(Enum):
    US = auto()
    MAINTAINER = auto()
    STRANGER = auto()
    """Another bot, or nobody that we know of."""


@dataclass(frozen=True)
class Mark:
    label: str
    by: Marker
    at: datetime | None
    """For our own, the start of the silence that it stands for."""


def done(case: Case, kind: Kind, step: str) -> Deed | None:
    """The latest such action that reached GitHub."""
    wanted = (kind, step, State.DONE)
    return next((d for d in reversed(case.deeds) if (d.kind, d.occasion.step, d.state) == wanted), None)


def our_label(case: Case, step: str) -> Deed | None:
    """The action that added a label in `step`, if the label is still there and nobody has set it since."""
    deed = done(case, Kind.ADD_LABEL, step)
    if deed is None or deed.label is None or not first_among(case.labels, [deed.label]):
        return None
    touched = any(
        event.created_at > deed.occasion.quiet_since
        and (event.kind is EventKind.UNLABELED or not event.actor.is_bot)
        for event in label_events(case, deed.label)
    )
    return None if touched else deed


def find_mark(case: Case, label: str | None) -> Mark | None:
    """Our own mark, whatever its label; else the policy's `label`, if the issue has it."""
    if (deed := our_label(case, MARK)) and deed.label:
        return Mark(deed.label, Marker.US, deed.occasion.quiet_since)
    if label is None or (present := first_among(case.labels, [label])) is None:
        return None
    last = next(reversed(label_events(case, present)), None)
    if last is None or last.kind is not EventKind.LABELED:
        # Its date is unknown, but it was there when we last warned.
        warning = done(case, Kind.POST_COMMENT, WARN)
        return Mark(present, Marker.STRANGER, warning.occasion.quiet_since if warning else None)
    by_hand = is_by_hand(last, case.author, case.created_at)
    return Mark(present, Marker.MAINTAINER if by_hand else Marker.STRANGER, last.created_at)


def label_events(case: Case, label: str) -> list[EventRecord]:
    return [event for event in case.events if event.label.casefold() == label.casefold()]


def quiet_since(case: Case, label: str | None) -> datetime:
    """The last activity, or the end of the last cycle, whoever ended it: each takes a full idle period."""
    times = [case.active_at]
    for event in case.events:
        is_unmarking = (
            event.kind is EventKind.UNLABELED and event.label.casefold() == (label or "").casefold()
        )
        if is_unmarking or event.kind is EventKind.REOPENED:
            times.append(event.created_at)
    for deed in case.deeds:
        if deed.state is State.DONE and deed.finished_at and _ends_cycle(deed, case):
            times.append(deed.finished_at)
    return max(times)


def _ends_cycle(deed: Deed, case: Case) -> bool:
    # Events can be missing, as when a label is deleted from the repository.
    if deed.kind is Kind.ADD_LABEL:
        return deed.occasion.step == MARK and not first_among(case.labels, [deed.label or ""])
    return deed.kind is Kind.CLOSE or deed.occasion.step in (UNMARK, REOPEN)


def our_closure(case: Case) -> Deed | None:
    """The action that closed the issue, unless anyone has reopened it or closed it their own way since."""
    deed = done(case, Kind.CLOSE, CLOSE)
    if deed is None or case.state_reason in ("completed", "duplicate"):
        return None
    overruled = any(
        event.created_at > deed.occasion.quiet_since
        and (event.kind is EventKind.REOPENED or (event.kind is EventKind.CLOSED and not event.actor.is_bot))
        for event in case.events
    )
    return None if overruled else deed
