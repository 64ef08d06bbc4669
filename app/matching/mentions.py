"""References from a text to other issues of its repository."""

import re

_REFERENCE = re.compile(
    r"(?:(?<![\w&/#])(?:#|GH-)"
    r"|(?<![\w/.-])([\w.-]{1,100}/[\w.-]{1,100})#"
    r"|https?://[^\s/]{1,100}/([\w.-]{1,100}/[\w.-]{1,100})/issues/"
    r")([1-9]\d{0,9})\b"
)
# GitHub links nothing in code, and a debugger numbers its frames "#1  0x7f...".
_NOT_PROSE = re.compile(
    r"<!--.*?(?:-->|\Z)|```.*?(?:```|\Z)|`[^`\n]{0,200}`|^[ \t]*#\d+ +0x[^\n]*", re.DOTALL | re.MULTILINE
)
_MAY_REFER = re.compile(r"(?:#|GH-|/issues/)\d")


def mentioned_numbers(text: str, full_name: str) -> list[int]:
    """In order of appearance."""
    if not _MAY_REFER.search(text):
        return []
    found = (
        int(number)
        for short, linked, number in _REFERENCE.findall(_NOT_PROSE.sub(" ", text))
        if (short or linked or full_name).lower() == full_name.lower()
    )
    return list(dict.fromkeys(found))
