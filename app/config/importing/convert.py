"""Recognise the other bot's file, and write ours."""

from dataclasses import dataclass
from io import StringIO
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import LiteralScalarString

from app.config.document import Node, read_document
from app.config.errors import ConfigError, Problem
from app.config.importing import actions_stale, probot
from app.config.importing.draft import Draft
from app.config.model import MAX_POLICIES, Policy


@dataclass(frozen=True)
class Conversion:
    yaml: str
    differences: tuple[Problem, ...]


def convert(data: str | bytes) -> Conversion:
    root = read_document(data)
    drafts = _drafts(root)
    differences = [difference for draft in drafts for difference in draft.differences]
    # There every step sees every issue; here the first policy takes it, so the narrow ones must lead.
    active = sorted((draft for draft in drafts if not draft.does_nothing), key=_breadth)
    if len(active) > 1:
        differences.append(
            Problem("an issue follows only the first policy that covers it; check their order")
        )
    config: dict[str, Any] = {}
    all_dry = bool(active) and all(draft.dry_run for draft in active)
    if all_dry:
        config["mode"] = "observe"
        differences.append(
            Problem("the dry run became `mode: observe`, which also keeps triage from writing")
        )
    policies = [_policy(draft, draft.unsure or (draft.dry_run and not all_dry)) for draft in active]
    config["stale"] = policies[0] if len(policies) == 1 else policies or False
    if not policies:
        differences.append(Problem("the file marks and closes no issues, so the sweep is off"))
    unique = sorted(dict.fromkeys(differences), key=lambda difference: (not difference.line, difference.line))
    return Conversion(_dump(config), tuple(unique))


def _drafts(root: Node) -> list[Draft]:
    steps = list(actions_stale.stale_steps(root))
    if len(steps) > MAX_POLICIES:
        raise ConfigError(Problem(f"the workflow has {len(steps)} stale steps; the limit is {MAX_POLICIES}"))
    if steps:
        return [actions_stale.convert_step(step, root) for step in steps]
    if "jobs" in root.entries:
        raise ConfigError(Problem("no step of this workflow uses actions/stale"))
    if probot.is_probot_file(root):
        return [probot.convert_file(root)]
    raise ConfigError(Problem("this is neither a workflow that uses actions/stale nor a probot stale.yml"))


def _breadth(draft: Draft) -> tuple[int, int]:
    only = draft.policy.get("only", {})
    return -len(only.keys() - {"opened_after"}), -len(only.get("all_labels", ()))


def _policy(draft: Draft, dry_run: bool) -> dict[str, Any]:
    policy = draft.policy | ({"dry_run": True} if dry_run else {})
    return {key: _readable(policy[key]) for key in Policy.model_fields if key in policy}


def _readable(value: object) -> object:
    is_prose = isinstance(value, str) and "\n" in value and value.replace("\n", "").isprintable()
    return LiteralScalarString(str(value)) if is_prose else value


def _dump(config: dict[str, Any]) -> str:
    yaml, text = YAML(), StringIO()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 10_000
    yaml.dump(config, text)
    return text.getvalue()
