"""Pydantic's validation errors, whose header names the model and whose next lines name the field."""

import re

from signatures.context import read_passage
from signatures.finding import Finding, Format, Nature, Parsed, one
from signatures.log import Log, following

_HEADER = re.compile(
    r"(?:(?<![\w.])[\w.]{0,80}ValidationError: )?\b\d+ validation errors? for (?P<model>[\w.\[\]]+)"
)
_DETAIL = re.compile(
    r"(?:(?P<field>[\w.\[\]`-]+(?: -> [\w.-]+)*)\s+)??(?P<complaint>(?:[A-Z][a-z]+|extra|field|value|none|str|ensure) .*)"
)
_TAIL = re.compile(r"\s*(?:\[type=|\(type=|For further information).*")
# Pydantic 1 words the same complaints differently.
_OLD_WORDING = {"extra fields not permitted": "Extra inputs are not permitted"}


def read_validation_error(log: Log, index: int) -> Parsed | None:
    text = log[index].text
    if "validation error" not in text or not (header := _HEADER.search(text)):
        return None
    if not (passage := read_passage(log, index, header.start())):
        return None
    rest, end = text[header.end() :].strip(), index + 1
    for later, line in following(log, index, 2):
        if "type=" in rest or _DETAIL.fullmatch(rest):
            break
        rest, end = f"{rest} {line}".strip(), later + 1
    if not (detail := _DETAIL.fullmatch(rest)):
        bare = Finding(header[0], f"validation error for {header['model']}", index, "ValidationError")
        return one(
            Finding(bare.text, bare.message, index, bare.kind, evidence=passage.evidence, ordinary=True)
        )
    field, complaint = detail["field"] or "", _TAIL.sub("", detail["complaint"])
    if complaint.startswith("Value error, "):
        message = complaint.removeprefix("Value error, ")
    else:
        message = f"{header['model']} {field} {_OLD_WORDING.get(complaint, complaint)}"
    shown = f"{header[0]}: {field}{': ' if field else ''}{complaint}"
    finding = Finding(
        shown,
        message,
        index,
        "ValidationError",
        evidence=passage.evidence,
        verdict=passage.verdict,
        nature=Nature.SPECIFIC,
    )
    return one(finding, end)


FORMAT = Format(12, ("validation error",), read_validation_error)
