"""Undo what terminals, loggers, Markdown and the clipboard did to a log, once, for all parsers.

`repair` takes time in proportion to the text. It returns the lines that are not blank, each without its
prefixes and no longer than `reflow.LONGEST_LINE`, with the output of each rank kept together.
"""

import re
from itertools import groupby

from signatures.log import Line, Log
from signatures.repair.markup import FENCE, strip_inline, strip_markup
from signatures.repair.prefixes import learn_prefix, split_prefix
from signatures.repair.reflow import join_hard_wraps, split_flattened, unescape_lines

_STREAM = re.compile(r"rank ?\d+|pid=\d+|\[default\d+\]|^\d+>|^[\w.-]{1,40} *[|:] ", re.IGNORECASE)


def repair(text: str) -> Log:
    text = unescape_lines(strip_markup(text))
    learned = learn_prefix(text)
    lines: list[Line] = []
    block, spaced = 0, False
    for raw in join_hard_wraps(text.split("\n")):
        if raw == FENCE:
            block += 1
            continue
        prefix, rest = split_prefix(raw, learned) if raw else ("", "")
        bare = rest.strip()
        if not bare:
            spaced = True
            continue
        indent = len(rest) - len(rest.lstrip())
        for piece in split_flattened(strip_inline(bare)):
            lines.append(Line(piece, indent, prefix, len(lines), block, spaced))
            spaced = False
    return _sort_streams(lines)


def as_text(log: Log) -> str:
    return "\n".join(("\n" if line.spaced else "") + line.text for line in log)


def _sort_streams(lines: list[Line]) -> Log:
    """Within each run of prefixed lines, bring together those that one process wrote."""
    result: list[Line] = []
    for (prefixed, _), run in groupby(lines, lambda line: (bool(line.prefix), line.block)):
        if not prefixed:
            result += run
            continue
        streams: dict[str, list[Line]] = {}
        for line in run:
            streams.setdefault("".join(_STREAM.findall(line.prefix)), []).append(line)
        for stream in streams.values():
            result += stream
    return result
