"""One parser for each format of error. A new format is a new module here that defines `FORMAT`.

A parser sees repaired lines only. It looks a bounded distance beyond the lines that it consumes, so that
parsing takes time in proportion to the text.
"""

import importlib
import pkgutil
from bisect import bisect_right
from functools import cache
from itertools import accumulate
from operator import attrgetter

from signatures.finding import Finding, Format
from signatures.log import Log
from signatures.patterns import PatternSet

# A log with more suspect lines than this repeats itself; its beginning and its end tell the story.
FIRST_LINES = 600
LAST_LINES = 200


def find_errors(log: Log) -> list[Finding]:
    """Return what the parsers find, in the order of the log."""
    offers = _offers(log)
    indexes = sorted(offers)
    findings: list[Finding] = []
    end = tried = 0
    for position, index in enumerate(indexes):
        if index < end or (tried >= FIRST_LINES and position < len(indexes) - LAST_LINES):
            continue
        tried += 1
        for format_ in sorted(offers[index], key=attrgetter("order", "words")):
            if parsed := format_.parse(log, index):
                findings += parsed.findings
                end = parsed.end
                break
    return findings


@cache
def _formats_by_word() -> dict[str, list[Format]]:
    by_word: dict[str, list[Format]] = {}
    for module in pkgutil.iter_modules(__path__):
        format_: Format = importlib.import_module(f"{__name__}.{module.name}").FORMAT
        for word in format_.words:
            by_word.setdefault(word, []).append(format_)
    return by_word


@cache
def _words() -> PatternSet:
    return PatternSet(rf"\Q{word}\E" for word in _formats_by_word())


def _offers(log: Log) -> dict[int, set[Format]]:
    """Map each line to the formats that want it. Searching the whole text for words beats a test per line."""
    lines = [f"{line.prefix[-60:]}\t{line.text}\n".lower() for line in log]
    text, ends = "".join(lines), list(accumulate(map(len, lines)))
    offers: dict[int, set[Format]] = {}
    by_word = list(_formats_by_word().items())
    for present in _words().matching(text):
        word, formats = by_word[present]
        position = text.find(word)
        while position >= 0:
            index = bisect_right(ends, position)
            offers.setdefault(index, set()).update(formats)
            position = text.find(word, ends[index])
    return offers
