"""How an earlier issue ended, and whether the reporter should already have its fix."""

import re
from collections.abc import Mapping
from datetime import datetime

from packaging.version import InvalidVersion, Version
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.store.repositories import config_of
from app.store.tables.mirror import DuplicateLink, Issue, Release, Repository
from app.triage.draft import Ending, Status
from signatures import package_name

_VERSION = re.compile(
    r"[0-9]{1,9}(?:\.[0-9]{1,9})+(?:[-._]?(?:a|b|rc|alpha|beta|dev|pre|post)[-._]?[0-9]{0,9})*"
)
_BY_REASON = {"completed": Status.COMPLETED, "not_planned": Status.NOT_PLANNED}


def ending_of(session: Session, repository: Repository, issue: Issue, now: datetime) -> Ending:
    """As it stood at `now`."""
    if issue.state == "open" or (issue.closed_at is not None and issue.closed_at > now):
        return Ending(Status.OPEN)
    duplicate = session.get(DuplicateLink, issue.id)
    if duplicate is not None or issue.state_reason == "duplicate":
        return Ending(Status.DUPLICATE, original=duplicate.original_number if duplicate else None)
    if issue.fixed_by_pull or issue.fixed_by_commit:
        release = _first_release(session, repository.id, issue.closed_at, now)
        return Ending(Status.FIXED, issue.fixed_by_pull, issue.fixed_by_commit, release)
    marks = ("stale", *(policy.label for policy in config_of(repository).stale))
    if any(map(issue.has_label, marks)):
        return Ending(Status.STALE)
    return Ending(_BY_REASON.get(issue.state_reason or "", Status.CLOSED))


def version_used(environment: Mapping[str, str], full_name: str, *, own: bool) -> str | None:
    """The reporter's version of a repository's product. A form's bare "Version" means their `own` one."""
    package = package_name(full_name.partition("/")[2])
    return environment.get(package) or (environment.get("version") if own else None)


def includes(version: str | None, release: str | None) -> bool:
    """Whether `version` is the tag `release` or a later one. False when either cannot be read."""
    used, fixed = _parse(version), _parse(release)
    return used is not None and fixed is not None and used >= fixed


def _first_release(session: Session, repository_id: int, after: datetime | None, now: datetime) -> str | None:
    if after is None:
        return None
    return session.scalar(
        select(Release.tag)
        .where(Release.repository_id == repository_id, ~Release.prerelease)
        .where(Release.published_at.between(after, now))
        .order_by(Release.published_at)
        .limit(1)
    )


def _parse(text: str | None) -> Version | None:
    found = _VERSION.search(text or "")
    try:
        return Version(found[0]) if found else None
    except InvalidVersion:
        return None
