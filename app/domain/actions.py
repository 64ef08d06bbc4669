"""A write to GitHub that a decision asks for."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Kind(StrEnum):
    POST_COMMENT = "post_comment"
    EDIT_COMMENT = "edit_comment"
    DELETE_COMMENT = "delete_comment"
    ADD_LABEL = "add_label"
    REMOVE_LABEL = "remove_label"
    CLOSE = "close"
    REOPEN = "reopen"
    REACT = "react"


class Origin(StrEnum):
    """What asked for an action. `SWEEP` waits behind the others, and the circuit breaker does not count it."""

    TRIAGE = "triage"
    PERSON = "person"
    UNSTALE = "unstale"
    SWEEP = "sweep"
    REPAIR = "repair"


class State(StrEnum):
    PENDING = "pending"
    SENDING = "sending"
    DONE = "done"
    SUPERSEDED = "superseded"
    FAILED = "failed"
    OBSERVED = "observed"


@dataclass(frozen=True)
class Assumptions:
    """What must still hold when the action is sent; otherwise it is superseded. Labels ignore case."""

    is_open: bool | None = None
    has_labels: tuple[str, ...] = ()
    lacks_labels: tuple[str, ...] = ()
    labels_within: tuple[str, ...] | None = None
    """The issue has no label but these."""
    claims: tuple[str, ...] | None = None
    """`claims_of` gives this for the issue: nobody was assigned and no milestone set since."""
    quiet_since: datetime | None = None
    """No person has commented after this time."""
    after_previous: bool = False
    """The action before it in the same batch is done."""
    reread: bool = False
    """Check all this on GitHub, as the store may have missed a webhook."""


def claims_of(milestone: str | None, assignees: tuple[str, ...] | list[str]) -> tuple[str, ...]:
    return (milestone or "", *sorted(assignees))


@dataclass(frozen=True)
class Action:
    """An issue has each (kind, occasion) once, however often it is decided."""

    kind: Kind
    occasion: str
    reason: str
    body: str | None = None
    """A comment's Markdown, to which the executor adds the hidden marker; or a reaction's name."""
    label: str | None = None
    label_color: str | None = None
    """With `label_description`, how to create the label if the repository lacks it."""
    label_description: str | None = None
    comment_id: int | None = None
    """GitHub's id of the comment to react to or delete."""
    post_id: int | None = None
    """Or, to edit or delete a comment whose id may not be known yet, the action that posts it."""
    close_reason: str | None = None
    duplicate_of_id: int | None = None
    """GitHub's id of the original, when closing as a duplicate."""
    assumes: Assumptions = Assumptions()
