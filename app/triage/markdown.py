"""Quoting other people's text so that it mentions no one, links nothing and breaks no Markdown.

Everything goes into code, the one place where GitHub leaves text alone.
"""

import re
import unicodedata

from signatures import mask_secrets

MAX_BLOCK_LINES = 12


def code_span(text: str, limit: int = 120) -> str:
    line = " ".join(_visible(text).split())
    if len(line) > limit:
        line = line[: limit - 1].rstrip() + "…"
    if not line:
        return "`…`"
    fence = "`" * (_longest_backticks(line) + 1)
    padding = " " if "`" in (line[0], line[-1]) else ""
    return f"{fence}{padding}{line}{padding}{fence}"


def code_block(text: str) -> str:
    lines = [line.rstrip() for line in _visible(text).splitlines() if line.strip()]
    if len(lines) > MAX_BLOCK_LINES:
        lines[MAX_BLOCK_LINES - 1 :] = ["…"]
    content = "\n".join(lines)
    fence = "`" * max(3, _longest_backticks(content) + 1)
    return f"{fence}text\n{content}\n{fence}"


def _visible(text: str) -> str:
    """Without secrets, and without the control characters that could hide or reorder what follows."""
    kept = (c for c in text if c in "\n\t" or unicodedata.category(c) not in ("Cc", "Cf", "Cs"))
    return mask_secrets("".join(kept))


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
