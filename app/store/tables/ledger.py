"""What we were told, what we decided and what we did. None of it can be rebuilt from GitHub."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Index, Text, text, type_coerce
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlalchemy.ext.hybrid import hybrid_property
from sqlalchemy.orm import Mapped, mapped_column

from app.domain.actions import Origin, State
from app.store.tables.base import Base, owned_by

# A superseded or observed row never stands in the way of a real one with its key.
BINDING = "state IN ('pending', 'sending', 'done', 'failed')"
OBSERVED = "state = 'observed'"
UNFINISHED = "state IN ('pending', 'sending')"
# The kinds of action that the layers below `app.actions` look for.
ADD_LABEL, POST_COMMENT = "add_label", "post_comment"


class Delivery(Base):
    __tablename__ = "deliveries"

    id: Mapped[int] = mapped_column(primary_key=True)
    guid: Mapped[str] = mapped_column(unique=True)
    event: Mapped[str]
    payload: Mapped[bytes | None]
    """The JSON as it came; dropped once processed, so that deleted text does not linger here."""
    received_at: Mapped[datetime] = mapped_column(index=True)
    processed_at: Mapped[datetime | None]


class ActionRow(Base):
    """An `Action` in the ledger."""

    __tablename__ = "actions"
    __table_args__ = (
        Index("actions_key", "subject_id", "kind", "occasion", unique=True, postgresql_where=text(BINDING)),
        Index(
            "actions_observed_key",
            "subject_id",
            "kind",
            "occasion",
            unique=True,
            postgresql_where=text(OBSERVED),
        ),
        Index("actions_unfinished_idx", "subject_id", "id", postgresql_where=text(UNFINISHED)),
        Index("actions_instructed_idx", "subject_id", postgresql_where=text("origin IN ('inbox', 'bulk')")),
        Index("actions_failed_idx", "repository_id", postgresql_where=text("state = 'failed'")),
        Index(None, "repository_id", "id"),
        Index(None, "repository_id", "sent_at"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    repository_id: Mapped[int] = mapped_column(owned_by("repositories"))
    subject_id: Mapped[int] = mapped_column(owned_by("documents"), index=True)
    """The document that it writes to."""
    kind: Mapped[str]
    """An `Action.kind`."""
    occasion: Mapped[str]
    origin: Mapped[Origin]
    reason: Mapped[str]
    payload: Mapped[dict[str, Any]]
    """The fields of its kind."""
    quoted_repositories: Mapped[list[int] | None] = mapped_column(ARRAY(BigInteger))
    """The ids of the other repositories whose issues its text quotes. None if that is unknown."""
    assumes: Mapped[dict[str, Any]]
    previous_id: Mapped[int | None]
    """The action that must be done first."""
    delivery: Mapped[str | None]
    instruction_id: Mapped[int | None]
    asked_by: Mapped[str | None]
    """Who gave that instruction, or undid it."""
    author_id: Mapped[int | None]
    """GitHub's id of `asked_by`, if the write goes under their name. It then never goes under the App's."""

    state: Mapped[State]
    cancelled: Mapped[bool] = mapped_column(server_default="false")
    """No longer wanted. If it is unfinished, a request may have landed, and the executor only looks for that."""
    comment_id: Mapped[int | None]
    """GitHub's id of the comment that it wrote."""
    note: Mapped[str | None]
    """Why it failed, waits or was superseded."""
    attempts: Mapped[int] = mapped_column(server_default="0")
    created_at: Mapped[datetime]
    not_before: Mapped[datetime]
    sent_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]

    @property
    def author(self) -> str | None:
        return self.asked_by if self.author_id else None

    @property
    def body(self) -> str | None:
        return self.payload.get("body")

    @hybrid_property
    def label(self) -> str | None:
        return self.payload.get("label")

    @label.inplace.expression
    @classmethod
    def _label(cls) -> ColumnElement[str | None]:
        return type_coerce(cls.payload["label"].astext, Text)


class Write(Base):
    """A request of the last hour, which counts against its installation's write budget."""

    __tablename__ = "writes"
    __table_args__ = (Index(None, "installation_id", "sent_at"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    installation_id: Mapped[int] = mapped_column(owned_by("installations"))
    sent_at: Mapped[datetime]


class Due(StrEnum):
    """What a decision needs, although its issue has not changed."""

    AMENDING = "amending"
    """The same links, less the rejected, with their targets as they are now."""
    MATCHING = "matching"
    """A new search."""


class DecisionKind(StrEnum):
    TRIAGE = "triage"
    """Made for a live issue, or because a maintainer asked."""
    REHEARSAL = "rehearsal"
    """What one of the latest issues would have got from those before it."""
    BACKLOG = "backlog"
    """The same for an older issue that is still open."""


class DecisionRow(Base):
    """The latest triage of an issue, silent ones too."""

    __tablename__ = "decisions"
    __table_args__ = (
        Index(None, "repository_id", "kind"),
        Index(
            "decisions_named_fix_idx",
            "repository_id",
            "named_fix",
            postgresql_where=text("named_fix IS NOT NULL"),
        ),
    )

    issue_id: Mapped[int] = mapped_column(owned_by("documents"), primary_key=True)
    repository_id: Mapped[int] = mapped_column(owned_by("repositories"))
    kind: Mapped[DecisionKind]
    reason: Mapped[str]
    """Why it spoke or kept quiet."""
    comment: Mapped[str | None]
    labels: Mapped[list[str]] = mapped_column(server_default="{}")
    """The labels that it applies."""
    label_reasons: Mapped[list[str]] = mapped_column(server_default="{}")
    """One for each of `labels`."""
    quoted_repositories: Mapped[list[int] | None] = mapped_column(ARRAY(BigInteger))
    """The ids of the other repositories whose issues the comment quotes. None if that is unknown."""
    findings: Mapped[dict[str, Any] | None] = mapped_column(JSONB(none_as_null=True))
    """`Findings`: the report's versions, and the pull requests that were considered."""
    named_fix: Mapped[int | None]
    """The number of the pull request that the comment names."""
    fix_rejected: Mapped[bool] = mapped_column(server_default="false")
    """A person rejected it, so no other is ever named here."""
    provisional: Mapped[bool] = mapped_column(server_default="false")
    """Made before the history was in, and to be made again."""
    basis: Mapped[dict[str, Any] | None] = mapped_column(JSONB(none_as_null=True))
    """A `Basis`: what the report said when triage last looked."""
    revision: Mapped[int | None]
    """The issue's at that time."""
    due: Mapped[Due | None]
    passage_rejected: Mapped[bool] = mapped_column(server_default="false")
    """A person took the quote from the docs or a discussion out of the comment."""
    decided_at: Mapped[datetime]


class Outcome(StrEnum):
    CONFIRMED = "confirmed"
    REJECTED = "rejected"
    LABEL_REMOVED = "label_removed"


class CandidateRow(Base):
    """An earlier document that a decision considered. One with an outcome outlives later decisions."""

    __tablename__ = "candidates"
    __table_args__ = (Index("candidates_linked_idx", "repository_id", postgresql_where=text("linked")),)

    issue_id: Mapped[int] = mapped_column(owned_by("documents"), primary_key=True)
    target_id: Mapped[int] = mapped_column(owned_by("documents"), primary_key=True, index=True)
    repository_id: Mapped[int] = mapped_column(owned_by("repositories"))
    rank: Mapped[int]
    confidence: Mapped[float]
    same_error: Mapped[bool]
    reason: Mapped[str]
    """Plain text."""
    grounds: Mapped[dict[str, Any]] = mapped_column(server_default="{}")
    """`Grounds`, from which the link is written again when its comment is amended."""
    quoted: Mapped[list[str]] = mapped_column(server_default="{}")
    """Digests of the target's texts that the comment quotes: it is amended when one of them is gone."""
    linked: Mapped[bool]
    """The comment holds it."""
    outcome: Mapped[Outcome | None]
    outcome_by: Mapped[str | None]
    outcome_at: Mapped[datetime | None]
    thumbs_up: Mapped[int] = mapped_column(server_default="0")
    thumbs_down: Mapped[int] = mapped_column(server_default="0")
    created_at: Mapped[datetime]


AS_PROBLEM = CandidateRow.grounds.contains({"problem": True})
"""The candidate is the known problem to which the report is sent or, if it is not linked, may belong."""


class Hold(Base):
    """A maintainer's word that an issue is never to go stale."""

    __tablename__ = "holds"

    issue_id: Mapped[int] = mapped_column(owned_by("documents"), primary_key=True)
    held_by: Mapped[str]
    created_at: Mapped[datetime]
