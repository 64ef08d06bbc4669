"""Whose turn each open issue is, and how each repository's last sweep went. Both can be rebuilt."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy.orm import Mapped, mapped_column

from app.store.tables.base import Base, owned_by


class Whose(StrEnum):
    REPORTER = "reporter"
    MAINTAINERS = "maintainers"


class Turn(Base):
    """Only open issues have one."""

    __tablename__ = "turns"

    issue_id: Mapped[int] = mapped_column(owned_by("issues"), primary_key=True)
    whose: Mapped[Whose]
    reason: Mapped[str]
    since: Mapped[datetime]
    active_at: Mapped[datetime]
    """When a person last did anything."""
    replied_at: Mapped[datetime]
    """When someone other than a maintainer last did."""
    stamp: Mapped[str]
    """A digest of what it was derived from, which shows when it is out of date."""
    reread_at: Mapped[datetime | None]
    """When a sweep last asked GitHub whether its mark still stands."""


class Sweep(Base):
    __tablename__ = "sweeps"

    repository_id: Mapped[int] = mapped_column(owned_by("repositories"), primary_key=True)
    config_digest: Mapped[str] = mapped_column(server_default="")
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
    """None while the sweep runs, and after one that was cut short."""
    retry_at: Mapped[datetime | None]
    error: Mapped[str | None]
