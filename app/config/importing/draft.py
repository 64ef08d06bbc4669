"""A policy under construction, with the differences found on the way."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from app.config.document import Node
from app.config.errors import Problem, excerpt
from app.config.model import Policy
from app.config.values import format_duration, read_duration

PULL_REQUESTS = "not carried over: Samecause leaves pull requests alone"
ALWAYS_WARNS = "Samecause always posts a warning with the label, here in its own words"


def _other_bots_defaults() -> dict[str, Any]:
    exempt = {"labels": [], "milestones": False, "assignees": False, "upvotes": False}
    return {"waiting_on": "anyone", "close_message": False, "exempt": exempt | {"linked_pull_request": False}}


@dataclass
class Draft:
    settings: dict[str, Node]
    """The other bot's."""
    policy: dict[str, Any] = field(default_factory=_other_bots_defaults)
    differences: list[Problem] = field(default_factory=list)
    dry_run: bool = False
    """The other bot was itself set to write nothing."""
    unsure: bool = False

    def note(self, key: str, message: str) -> None:
        node = self.settings.get(key)
        self.differences.append(Problem(message, node.line if node else None, excerpt(key)))

    def doubt(self, key: str, message: str) -> None:
        """Without this setting the policy might reach issues that it should not."""
        self.unsure = True
        self.note(key, f"{message}; the policy is a dry run until you set this and remove its dry_run")

    def put(self, ours: str, value: object, theirs: str) -> None:
        section, _, name = ours.rpartition(".")
        if ours == "exempt.labels" and isinstance(value, list):
            value = self._without_the_mark(value, theirs)
        change = {section: self.policy.get(section, {}) | {name: value}} if section else {name: value}
        try:
            Policy.model_validate(self.policy | change)
        except ValidationError as error:
            reason = error.errors()[0]["msg"].removeprefix("Value error, ")
            self.doubt(theirs, f"not carried over to {ours}: {reason}")
        else:
            self.policy |= change

    def put_days(self, ours: str, days: float | None, theirs: str) -> None:
        if days is None:
            self.policy[ours] = "never"
            return
        if days == 0:
            self.note(theirs, "0 became 1d, so that people have time to answer")
        try:
            self.policy[ours] = format_duration(read_duration(f"{(days or 1) * 86_400:.0f}s"))
        except ValueError:
            self.doubt(theirs, f"not carried over: {days:g} days is out of range")

    def _without_the_mark(self, labels: list[Any], theirs: str) -> list[Any]:
        mark = str(self.policy.get("label", "stale")).casefold()
        kept = [label for label in labels if str(label).casefold() != mark]
        if kept != labels:
            self.note(theirs, "the stale label itself cannot be exempt, and was left out")
        return kept

    @property
    def does_nothing(self) -> bool:
        return self.policy.get("after") == self.policy.get("close_after") == "never"
