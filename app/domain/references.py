"""How a text names an issue, as pieces of regular expressions.

Each reader adds its own rule for the number and for what may stand around it.
"""

import re

FULL_NAME = r"[\w.-]{1,100}/[\w.-]{1,100}"
REPOSITORY_URL = rf"https?://[^\s/]{{1,100}}/(?P<linked>{FULL_NAME})"
NAMED_REPOSITORY = rf"(?P<named>{FULL_NAME})"
"""What may stand before the `#`."""
BEFORE_NUMBER = r"(?:#|GH-|/issues/)"
"""Every reference to an issue has this before its number, and so has much else."""


def repository_in(reference: re.Match[str]) -> str | None:
    """As written, if it was. The pattern must hold both `REPOSITORY_URL` and `NAMED_REPOSITORY`."""
    return reference["linked"] or reference["named"]


def is_local(reference: re.Match[str], full_name: str) -> bool:
    """Whether the reference, written in the repository `full_name`, stays within it."""
    return (repository_in(reference) or full_name).lower() == full_name.lower()
