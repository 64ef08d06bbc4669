"""A workflow that uses actions/stale, as of its version 10."""

import math
import re
from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from email.utils import parsedate_to_datetime

from app.config.document import Node
from app.config.errors import describe, nearest
from app.config.importing.draft import ALWAYS_WARNS, PULL_REQUESTS, Draft

_FOR_PULL_REQUESTS = re.compile(r"(^|-)pr(-|$)|^delete-branch$")
# Inputs without a counterpart: the value under which nothing changes, and what Samecause does instead.
_NO_COUNTERPART = {
    "repo-token": (None, "Samecause writes as its GitHub App"),
    "operations-per-run": (None, "every issue is visited, and `limit` (30) caps the marks and closures"),
    "ascending": (None, "the longest idle always go first"),
    "sort-by": (None, "the longest idle always go first"),
    "enable-statistics": (None, "the dashboard shows each sweep"),
    "close-issue-reason": ("not_planned", "issues are closed as not planned"),
    "ignore-updates": ("false", "idle time counts from a person's last activity, not from opening"),
    "ignore-issue-updates": ("false", "idle time counts from a person's last activity, not from opening"),
    "remove-stale-when-updated": ("true", "a reply always removes the mark"),
    "remove-issue-stale-when-updated": ("true", "a reply always removes the mark"),
    "labels-to-remove-when-stale": ("", "marking changes no other label"),
    "labels-to-add-when-unstale": ("", "unmarking changes no other label"),
    "labels-to-remove-when-unstale": ("", "unmarking changes no other label"),
    "skip-stale-issue-message": ("false", ALWAYS_WARNS),
}


def stale_steps(node: Node) -> Iterator[Node]:
    uses = _lowered(node).get("uses")
    if uses and re.match(r"actions/stale(@|$)", str(uses.value), re.IGNORECASE):
        yield node
    elif isinstance(node.value, dict | list):
        for child in node.entries.values() if isinstance(node.value, dict) else node.value:
            yield from stale_steps(child)


def convert_step(step: Node, workflow: Node) -> Draft:
    keys = _lowered(step)
    draft = Draft(_lowered(keys["with"]) if "with" in keys else {})
    inputs = _Inputs(draft)
    _timing(inputs)
    _words(inputs, keys["uses"])
    _scope(inputs)
    _exemptions(inputs)
    draft.dry_run = inputs.flag("debug-only")
    _leftovers(inputs)
    _schedule(draft, workflow)
    jobs = _lowered(workflow).get("jobs", Node(None, 0)).entries.values()
    for holder in (step, *(job for job in jobs if any(found is step for found in stale_steps(job)))):
        if condition := _lowered(holder).get("if"):
            draft.settings["if"] = condition
            draft.note("if", "not carried over: the sweep runs whatever this condition says")
    return draft


def _lowered(node: Node) -> dict[str, Node]:
    return {key.lower(): value for key, value in node.entries.items()}


class _Inputs:
    """A step's inputs, which the runner hands over as trimmed text. Remembers which were asked for."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.known: set[str] = set()

    def first(self, *names: str) -> tuple[str, str]:
        """The name and value of the first that is set: an override replaces the general input."""
        self.known.update(names)
        for name in names:
            node = self.draft.settings.get(name)
            if node is None or node.value is None:
                continue
            if isinstance(node.value, list) and all(isinstance(item.value, str) for item in node.value):
                return name, ",".join(str(item.value) for item in node.value)
            if not isinstance(node.value, str):
                self.draft.doubt(name, "not carried over: expected text")
                break
            if "${{" in node.value:
                report = self.draft.note if name.endswith("message") else self.draft.doubt
                report(name, "not carried over: only GitHub can evaluate a ${{ }} expression")
                break
            if node.value.strip():
                return name, node.value.strip()
        return names[-1], ""

    def flag(self, *names: str) -> bool:
        return self.first(*names)[1].lower() == "true"

    def names(self, *names: str) -> tuple[list[str], str]:
        name, text = self.first(*names)
        return [item.strip() for item in text.split(",") if item.strip()], name

    def days(self, default: float, *names: str) -> tuple[float, str]:
        name, text = self.first(*names)
        try:
            days = float(text or default)
        except ValueError:
            days = math.nan
        if math.isfinite(days):
            return days, name
        self.draft.doubt(name, f"not carried over: {describe(text)} is not a number")
        return default, name


def _timing(inputs: _Inputs) -> None:
    days, name = inputs.days(60, "days-before-issue-stale", "days-before-stale")
    inputs.draft.put_days("after", None if days < 0 else days, name)
    days, name = inputs.days(7, "days-before-issue-close", "days-before-close")
    inputs.draft.put_days("close_after", None if days < 0 else int(days), name)


def _words(inputs: _Inputs, uses: Node) -> None:
    draft = inputs.draft
    name, label = inputs.first("stale-issue-label")
    draft.put("label", label or "Stale", name)
    for ours, theirs in (
        ("message", "stale-issue-message"),
        ("close_message", "close-issue-message"),
        ("close_label", "close-issue-label"),
    ):
        if text := inputs.first(theirs)[1]:
            draft.put(ours, text, theirs)
    if "message" not in draft.policy and not draft.does_nothing:
        draft.note("stale-issue-message", ALWAYS_WARNS)
    if re.search(r"@v[1-5]\b", str(uses.value)) and "close-issue-reason" not in draft.settings:
        draft.note(
            "close-issue-reason", "before v6 the action closed as completed; Samecause, as not planned"
        )


def _scope(inputs: _Inputs) -> None:
    draft = inputs.draft
    for ours, theirs in (
        ("only.labels", ("any-of-issue-labels", "any-of-labels")),
        ("only.all_labels", ("only-issue-labels", "only-labels")),
        ("only.types", ("only-issue-types",)),
    ):
        names, name = inputs.names(*theirs)
        if names:
            draft.put(ours, names, name)
    if inputs.flag("include-only-assigned"):
        draft.put("only.assigned", True, "include-only-assigned")
    if text := inputs.first("start-date")[1]:
        _start_date(draft, text)


def _start_date(draft: Draft, text: str) -> None:
    try:
        moment = datetime.fromisoformat(text) if re.match(r"\d{4}", text) else parsedate_to_datetime(text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
        day = moment.date() + timedelta(days=moment.time() != time.min)
    except (ValueError, OverflowError):
        draft.doubt("start-date", f"not carried over: {describe(text)} is not an ISO 8601 or RFC 2822 date")
        return
    if day != moment.date():
        draft.note("start-date", f"rounded up to {day}")
    draft.put("only.opened_after", day.isoformat(), "start-date")


def _exemptions(inputs: _Inputs) -> None:
    inputs.draft.put("exempt.labels", *inputs.names("exempt-issue-labels", "exempt-issue-label"))
    for kind in ("milestones", "assignees"):
        names, name = inputs.names(f"exempt-issue-{kind}", f"exempt-{kind}")
        everything = inputs.flag(f"exempt-all-issue-{kind}", f"exempt-all-{kind}")
        inputs.draft.put(f"exempt.{kind}", everything or names or False, name)


def _leftovers(inputs: _Inputs) -> None:
    draft = inputs.draft
    for name, node in draft.settings.items():
        if name in inputs.known:
            continue
        if name in _NO_COUNTERPART:
            harmless, instead = _NO_COUNTERPART[name]
            if str(node.value or "").strip().lower() != harmless:
                draft.note(name, f"not carried over: {instead}")
        elif _FOR_PULL_REQUESTS.search(name):
            draft.note(name, PULL_REQUESTS)
        else:
            guess = nearest(name, [*inputs.known, *_NO_COUNTERPART])
            hint = f" (the nearest is {guess})" if guess else ""
            draft.note(name, f"not carried over: actions/stale has no such input{hint}")


def _schedule(draft: Draft, workflow: Node) -> None:
    triggers = _lowered(_lowered(workflow).get("on", Node(None, 0)))
    entries = triggers["schedule"].items if "schedule" in triggers else []
    crons = [entry for entry in map(_lowered, entries) if "cron" in entry]
    if not crons:
        draft.note("schedule", "the workflow has none; the sweep runs daily at 03:17 UTC")
    for index, entry in enumerate(crons):
        draft.settings["cron"] = entry["cron"]
        if index:
            draft.note("cron", "not carried over: a policy has one schedule, the first")
            continue
        draft.put("schedule", entry["cron"].plain(), "cron")
        if "timezone" in entry:
            draft.note("cron", "its timezone is not carried over: schedules are in UTC")
