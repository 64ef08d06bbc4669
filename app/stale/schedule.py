"""When each repository's policies are due. It follows from the last sweep, so a missed one is made up."""

from datetime import UTC, datetime

from croniter import croniter

from app.config.model import Policy
from app.domain.modes import Mode
from app.store.repositories import config_of
from app.store.tables.mirror import Repository


def next_sweep_at(repository: Repository) -> datetime | None:
    return min(_next_runs(repository).values(), default=None)


def due_policies(repository: Repository, now: datetime) -> tuple[Policy, ...]:
    return tuple(policy for policy, at in _next_runs(repository).items() if at <= now)


def _next_runs(repository: Repository) -> dict[Policy, datetime]:
    if repository.mode is Mode.PAUSED or not repository.installed:
        return {}
    # Going live starts no sweep: the time while it was paused holds no missed run.
    last = max(filter(None, (repository.adopted_at, repository.last_sweep_at, repository.live_since)))
    return {
        policy: croniter(policy.schedule, last.astimezone(UTC)).get_next(datetime)
        for policy in config_of(repository).stale
    }
