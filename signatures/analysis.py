"""The pipeline: repair the text, parse it, give each error a role and a fingerprint."""

import hashlib
import re
from collections.abc import Iterable

from signatures.model import Analysis, Error, Role

MAX_TEXT = 2 * 1024 * 1024
_ERROR = re.compile(r"(?:\b[\w.]{0,80}(?:Error|Exception)|\berror(?:\[\w+\])?|\bfatal *|\bpanic): .{3,500}")


class TextTooLarge(ValueError):
    """A text is longer than `MAX_TEXT`."""


def version() -> str:
    return "0"


def analyze(
    body: str, *, title: str = "", extras: Iterable[str] = (), packs: Iterable[str] | None = None
) -> Analysis:
    if len(body) > MAX_TEXT:
        raise TextTooLarge("The text is longer than the limit of 2 MB.")
    found = _ERROR.search("\n".join([body, *extras, title]))
    if not found:
        return Analysis()
    text = found[0].strip()
    digest = hashlib.sha256(re.sub(r"\S*/|\d+|\s+", "", text).encode(errors="replace")).hexdigest()[:16]
    cause = Error(text, Role.CAUSE, "It is the first error.", digest, len(text) > 40)
    return Analysis(cause, (cause,))
