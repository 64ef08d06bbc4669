"""The circuit breaker: it pauses a repository that suddenly draws far more writes than usual."""

import logging
from datetime import datetime, timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.domain.actions import Origin
from app.store.repositories import trip_breaker
from app.store.tables.ledger import ActionRow
from app.store.tables.mirror import Repository

log = logging.getLogger(__name__)

HOUR = timedelta(hours=1)
USUAL_OVER = timedelta(days=14)
TIMES_USUAL = 3


def trips(session: Session, repository: Repository, floor: int, now: datetime) -> bool:
    """Pause the repository if this hour's writes, sweeps aside, reach `floor` and thrice its busiest hour."""
    counted = (ActionRow.repository_id == repository.id, ActionRow.origin != Origin.SWEEP)
    this_hour = ActionRow.sent_at > now - HOUR
    if repository.resumed_at is not None:
        this_hour &= ActionRow.sent_at > repository.resumed_at
    recent = session.scalar(select(func.count()).where(*counted, this_hour)) or 0
    if recent < floor:
        return False
    hourly = (
        select(func.count().label("writes"))
        .where(*counted, ActionRow.sent_at.between(now - USUAL_OVER, now - 2 * HOUR))
        .group_by(func.date_trunc("hour", ActionRow.sent_at))
        .subquery()
    )
    if recent < TIMES_USUAL * (session.scalar(select(func.max(hourly.c.writes))) or 0):
        return False
    trip_breaker(repository, now)
    log.warning(
        "%s is paused: it drew %d writes within an hour, far more than usual. Look at its Activity page, then "
        "press Go live to send what is waiting, or Observe to drop it.",
        repository.full_name,
        recent,
    )
    return True
