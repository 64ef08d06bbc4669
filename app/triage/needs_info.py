"""What a bug report lacks, of the things that the repository asks for."""

import re
from dataclasses import dataclass

from app.config.model import NeedsInfo
from app.triage.draft import Report
from app.triage.endings import version_used

_BUG = re.compile(r"\b(?:bug|defect|crash|regression)\b", re.IGNORECASE)
_NOT_A_BUG = re.compile(
    r"\b(?:feature|enhancement|proposal|rfc|question|documentation|docs|idea|discussion)\b", re.IGNORECASE
)
_TITLE_TAG = re.compile(r"\s*(?:\[[^\]]{1,30}\]|[\w ]{1,20}:)")
_FAILURE = re.compile(
    r"\b(?:\w{0,40}(?:error|exception)s?|crash(?:es|ed)?|traceback|panic(?:s|ked)?|segfaults?|fail(?:s|ed|ure)?)\b",
    re.IGNORECASE,
)
_MISBEHAVIOUR = re.compile(
    r"\b(?:bug|broken|hangs?|freezes?|regression|(?:not|n['’]t|stopped|no longer) work(?:s|ing)?)\b",
    re.IGNORECASE,
)
_IMAGE = re.compile(r"!\[[^\]\n]{0,200}\]\(|<img\s|/user-attachments/assets/", re.IGNORECASE)


@dataclass(frozen=True)
class Missing:
    versions: tuple[str, ...] = ()
    error_text: bool = False

    def __bool__(self) -> bool:
        return bool(self.versions) or self.error_text


def missing_info(report: Report, wanted: NeedsInfo | None, full_name: str) -> Missing:
    if wanted is None or report.by_maintainer or not _is_bug_report(report, wanted):
        return Missing()
    environment = report.analysis.environment
    own = full_name.partition("/")[2].lower()
    versions = tuple(
        name for name in wanted.versions if not version_used(environment, f"/{name}", own=name.lower() == own)
    )
    return Missing(versions, wanted.error_text and _lacks_error_text(report))


def _is_bug_report(report: Report, wanted: NeedsInfo) -> bool:
    if wanted.when_labels:
        return bool({n.casefold() for n in wanted.when_labels} & {n.casefold() for n in report.labels})
    tag = _TITLE_TAG.match(report.title)
    kinds = " ".join((*report.labels, report.issue_type or "", tag[0] if tag else ""))
    if _BUG.search(kinds):
        return True
    if _NOT_A_BUG.search(kinds):
        return False
    return bool(report.analysis.cause or _FAILURE.search(report.title) or _MISBEHAVIOUR.search(report.title))


def _lacks_error_text(report: Report) -> bool:
    """Not every bug has an error: ask only where one is spoken of or pictured, and nothing was pasted."""
    if report.analysis.cause is not None or _has_pasted_block(report.text):
        return False
    return bool(_IMAGE.search(report.body) or _FAILURE.search(report.title))


def _has_pasted_block(text: str) -> bool:
    """Pasted output may be an error in a format that no parser knows."""
    return any(_FAILURE.search(block) for block in text.split("```")[1::2])
