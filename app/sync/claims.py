"""Reading "Duplicate of #N" out of a comment."""

import re

from app.domain.prose import own_lines
from app.domain.references import NAMED_REPOSITORY, REPOSITORY_URL, is_local

_CLAIM = re.compile(
    r"\b(?:(?:dup|dupe|duplicate) of|duplicates)[: ]{1,3}(?:issue )?"
    rf"(?:{REPOSITORY_URL}/issues/|{NAMED_REPOSITORY}?#|GH-)"
    r"(?P<number>[0-9]{1,10})\b",
    re.IGNORECASE,
)
# Most comments need no Markdown parser to be ruled out.
_MAY_CLAIM = re.compile(r"dup(?:e|licate)?[*_]{0,3} of|duplicates", re.IGNORECASE)
_HEDGE = re.compile(
    r"\b(?:not|no|never|maybe|might|may|could|possibl[ey]|perhaps|probabl[ey]|likely|potential(?:ly)?|if"
    r"|whether|partial(?:ly)?|unless|thought|wrongly)\b|n['’]t\b|\?"
    # Another issue is the subject.
    r"|(?:#|/issues/)[0-9]+ (?:is|was|looks|seems)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+")


def claimed_original(body: str, full_name: str) -> int | None:
    """The issue of this repository that the comment, with no hedge, calls the original."""
    if not _MAY_CLAIM.search(body):
        return None
    for line in own_lines(body):
        for sentence in _SENTENCE_END.split(line):
            claim = _CLAIM.search(sentence)
            if claim is None or _HEDGE.search(sentence[: claim.start()]) or sentence.rstrip().endswith("?"):
                continue
            if is_local(claim, full_name):
                return int(claim["number"])
    return None
