"""Fingerprints: what makes two errors the same, and whether that is enough to say so."""

import hashlib
import re
from dataclasses import dataclass

from signatures.finding import Finding, Nature
from signatures.model import Frame
from signatures.natures import nature_of
from signatures.wording import Wording, read_wording

# A message with fewer words than this, and no name in it, could come from anywhere.
_TELLING_WORDS = 4
# A tool's own `error:` line has no type to back it, so it must say more before it is trusted alone.
_TELLING_WORDS_UNTYPED = 6
_ANY_PROGRAM = re.compile(r"(?:main\.|\w+::)?(?:main|run|test\w{0,2}|foo|bar|f|wrapper|inner|<\w+>)$")
# A tool that says what to do instead has foreseen the mistake, and people come to make it in many ways.
_USER_MISTAKE = re.compile(
    r"(?i)^(?:no|missing|expected|unexpected|unknown|invalid|neither)\b.{0,80}(?:found|`)|does not (?:exist|appear)|not found"
    r"|\b(?:run|use|pass|try|please|add|set|specify|requires)\b.{0,60}(?:`|--\w)|\bsee \S+ for details"
    r"|\b(?:traits?|lifetimes?|borrow\w*|types?|macros?|expression|in (?:this )?scope)\b"  # A compiler's, quoted.
)


@dataclass(frozen=True, slots=True)
class Identity:
    fingerprint: str
    distinctive: bool
    key: str  # The message alone, which is equal for a quotation of an error and the error with its stack.
    nature: Nature


def identify(finding: Finding) -> Identity:
    wording = read_wording(finding.kind, finding.message)
    nature = finding.nature or nature_of(finding.kind, wording.message) or _nature_by_length(wording)
    if nature is Nature.GENERIC:
        # The message says little, so the type counts too, if it is the only thing that says anything.
        key = wording.key if wording.words >= 3 else f"{finding.kind}:{wording.key}"
        place = finding.frames[-1] if finding.frames else Frame("", "")
        identity = f"{key}@{place.function.strip('_')}@{place.file}"
        distinctive = bool(place.function) and not _ANY_PROGRAM.match(place.function)
    else:
        identity = key = wording.key or finding.kind
        distinctive = nature is Nature.SPECIFIC and _is_telling(finding, wording)
    fingerprint = hashlib.blake2b(identity.encode(), digest_size=8).hexdigest()
    return Identity(fingerprint, distinctive and not finding.ordinary, key, nature)


def _nature_by_length(wording: Wording) -> Nature:
    specific = wording.words >= _TELLING_WORDS or (wording.named and wording.words >= 2)
    return Nature.SPECIFIC if specific or wording.recognised else Nature.GENERIC


def _is_telling(finding: Finding, wording: Wording) -> bool:
    if wording.recognised or finding.kind == "diagnostic":
        return wording.named or (wording.words >= _TELLING_WORDS_UNTYPED and "'" not in wording.message)
    if finding.kind:
        return True
    return wording.words >= _TELLING_WORDS_UNTYPED and not _USER_MISTAKE.search(finding.message)
