"""GitHub's rate limits: reading them from its answers, and holding requests back while one lasts."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Protocol

from app.domain.clock import Clock
from app.github.errors import RateLimited

FIRST_WAIT = 60
LONGEST_WAIT = 24 * 3600
# The share of the hourly quota that background reading leaves for new issues.
RESERVE = 0.2


class SharedLimits(Protocol):
    """Where the workers tell each other of an installation's limit. The store, a layer apart, provides it."""

    def limited_until(self, installation_id: int) -> datetime | None: ...

    def limit(self, installation_id: int, until: datetime) -> None: ...


@dataclass(frozen=True)
class Quota:
    limit: int
    remaining: int
    resets_at: datetime

    def time_for(self, requests: int, now: datetime) -> timedelta:
        """How long the limit alone makes this many more requests take."""
        beyond = requests - self.remaining
        if beyond <= 0:
            return timedelta()
        return max(self.resets_at - now, timedelta()) + timedelta(hours=(beyond - 1) // max(self.limit, 1))


class Limiter:
    """One caller's limits. Header names are looked up in lower case."""

    def __init__(self, clock: Clock, shared: tuple[SharedLimits, int] | None = None) -> None:
        self._clock = clock
        self._shared = shared
        self._until: dict[str, datetime] = {}
        self._refusals = 0
        self.quota: Quota | None = None
        """Of the REST API, as last reported. Enterprise Server may report none."""

    def check(self, graphql: bool = False) -> None:
        holds = [self._until.get("all"), self._until.get("graphql") if graphql else None]
        if self._shared:
            store, installation_id = self._shared
            holds.append(store.limited_until(installation_id))
        until = max(filter(None, holds), default=None)
        if until and until > self._clock():
            raise self._limited(until)

    def keep_reserve(self) -> None:
        quota = self.quota
        if quota and quota.remaining < quota.limit * RESERVE and quota.resets_at > self._clock():
            raise self._limited(quota.resets_at)

    def observe(self, status: int, headers: Mapping[str, str], message: str, graphql: bool = False) -> None:
        """Take note of an answer, and raise `RateLimited` if it is a limit's."""
        now, quota = self._clock(), _quota(headers)
        if quota and not graphql:
            self.quota = quota
        retry_after = _number(headers.get("retry-after"))
        spent = quota is not None and quota.remaining == 0
        named = any(words in message.lower() for words in ("rate limit", "abuse detection", "too quickly"))
        refused = status == 429 or (status == 403 and (spent or retry_after is not None))
        refused = refused or (named and status in (403, 422))
        if not refused:
            self._refusals = 0
            if quota and spent and quota.resets_at > now:
                self._hold(quota.resets_at, only_graphql=graphql)
            return
        if retry_after is not None:
            seconds = float(retry_after)
        elif quota and spent and quota.resets_at > now:
            seconds = (quota.resets_at - now).total_seconds()
        else:
            seconds = FIRST_WAIT * 2 ** min(self._refusals, 6)
            self._refusals += 1
        until = now + timedelta(seconds=max(1, min(seconds, LONGEST_WAIT)))
        # GraphQL has an hourly quota of its own, but shares the secondary limits.
        raise self._limited(self._hold(until, only_graphql=graphql and spent and retry_after is None))

    def _hold(self, until: datetime, only_graphql: bool) -> datetime:
        self._until["graphql" if only_graphql else "all"] = until
        if self._shared and not only_graphql:
            store, installation_id = self._shared
            store.limit(installation_id, until)
        return until

    def _limited(self, until: datetime) -> RateLimited:
        reason = f"GitHub's rate limit holds requests back until {until.astimezone(UTC):%H:%M:%S} UTC"
        return RateLimited(reason, (until - self._clock()).total_seconds())


def _number(value: str | None) -> int | None:
    return int(value) if value and value.isdecimal() and len(value) < 11 else None


def _quota(headers: Mapping[str, str]) -> Quota | None:
    limit, remaining, reset = (
        _number(headers.get(f"x-ratelimit-{n}")) for n in ("limit", "remaining", "reset")
    )
    if limit is None or remaining is None or reset is None:
        return None
    return Quota(limit, remaining, datetime.fromtimestamp(reset, UTC))
