"""What a bug report lacks, of the things that the repository asks for."""

import re
from dataclasses import dataclass

from app.config.model import NeedsInfo
from app.fixes.versions import version_used
from app.triage.facts import Report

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
_JOINING = r"[^\w\n/]{0,6}(?:(?:version|is|was|at|from|main|master|commit)[^\w\n]{1,4}){0,4}"
_VERSION = r"\b(?:v?\d{1,9}(?:\.\d{1,9}){1,4}|(?=[a-f]{0,39}\d)[0-9a-f]{7,40}\b)"
# For these the picture is the evidence.
_APPEARANCE = re.compile(
    r"\b(?:blurr\w+|colou?rs?|fonts?|icons?|layout|themes?|(?:mis)?align\w*|overlap\w*|flicker\w*|render\w*"
    r"|display\w*|looks?|cut off|typo)\b",
    re.IGNORECASE,
)
# A form gives a field that was left empty as a fence with only its language.
_FENCE = re.compile(r"(?:```|~~~)[`~]*(?:\w+(?=\r?\n))?")
_INDENTED = re.compile(r"\n\r?\n(?: {4}|\t)(.+)")


@dataclass(frozen=True)
class Missing:
    versions: tuple[str, ...] = ()
    error_text: bool = False

    def __bool__(self) -> bool:
        return bool(self.versions) or self.error_text


def missing_info(report: Report, wanted: NeedsInfo | None, full_name: str) -> Missing:
    if wanted is None or report.by_maintainer or not _is_bug_report(report, wanted):
        return Missing()
    own = re.sub(r"[-_.]+", "-", full_name.partition("/")[2].lower())
    versions = tuple(name for name in wanted.versions if not _gives_version(report, name, name == own))
    return Missing(versions, wanted.error_text and _lacks_error_text(report))


def _gives_version(report: Report, name: str, is_own: bool) -> bool:
    """Knowing the name, we can read it in a sentence, where the analysis could not tell it from any word."""
    if version_used(report.analysis.environment, f"/{name}", own=is_own):
        return True
    spelled = "[-_ ]".join(map(re.escape, name.split("-")))
    named = rf"(?<![\w/-]){spelled}\b{_JOINING}{_VERSION}|{_VERSION} of\W{{1,3}}{spelled}\b"
    unnamed = rf"|\b(?:it is|it['’]s|using|running|on|have) (?:version {_VERSION}|v\d+\.\d)" if is_own else ""
    return re.search(named + unnamed, report.text, re.IGNORECASE) is not None


def _is_bug_report(report: Report, wanted: NeedsInfo) -> bool:
    if wanted.when_labels:
        return bool({n.casefold() for n in wanted.when_labels} & {n.casefold() for n in report.labels})
    if (filed := filed_as_a_bug(report)) is not None:
        return filed
    return bool(report.analysis.cause or _FAILURE.search(report.title) or _MISBEHAVIOUR.search(report.title))


def filed_as_a_bug(report: Report) -> bool | None:
    """By its labels, its type and a tag that begins its title. None if they do not say."""
    tag = _TITLE_TAG.match(report.title)
    kinds = " ".join((*report.labels, report.issue_type or "", tag[0] if tag else ""))
    if _BUG.search(kinds):
        return True
    return False if _NOT_A_BUG.search(kinds) else None


def _lacks_error_text(report: Report) -> bool:
    """Not every bug has an error: ask only where one is spoken of or pictured, and nothing was pasted."""
    # Pasted output may be an error in a format that no parser knows.
    blocks = [block for block in (*_FENCE.split(report.text)[1::2], *_INDENTED.findall(report.text)) if block]
    is_typed = report.analysis.cause is not None and not report.analysis.from_screenshot
    if is_typed or any(map(_FAILURE.search, blocks)):
        return False
    if not _IMAGE.search(report.body):
        return bool(_FAILURE.search(report.title)) and not any(map(str.strip, blocks))
    return bool(_FAILURE.search(report.text)) or not _APPEARANCE.search(report.title)
