"""Put line breaks back where the tool wrote them."""

import json
import re
from itertools import groupby, pairwise

from signatures.patterns import PatternSet
from signatures.repair.markup import FENCE, strip_markup

LONGEST_LINE = 1500
_TERMINAL_WIDTHS = frozenset({80, 100, 120, 132})
_LINES_THAT_PROVE_A_WIDTH = 4

# A Windows path holds "\n" too, so one escaped break must be followed by something that begins a log line.
_ESCAPED_LOG = re.compile(
    r"\\n(?:(?: |\\t)++(?:File |at |from )|[\w.]{0,80}(?:Error|Exception)\b|error[:\[]|Traceback|goroutine |\\n)"
    r"|last\):(?:\\r)?\\n"
)
_ESCAPE = re.compile(r"\\(.)")
_UNESCAPED = {"n": "\n", "r": "", "t": "\t", '"': '"', "'": "'", "\\": "\\", "/": "/"}
_STRING_END = re.compile(r"""(?<!\\)"(?:\s*[}\]]|, ?"\w+":|,?$)""")
_RECORD_KEYS = {"log", "level", "time", "timestamp", "@timestamp", "ts"}
_MESSAGE_KEYS = ("log", "message", "msg", "error", "err", "exception", "exc_info", "stack", "stack_trace")

_BEGINS_A_LINE = re.compile(
    r"Traceback \(most recent call last\)"
    r'|File "[^"]{1,300}", ?line \d'
    r"|During handling of the above exception|The above exception was the direct cause|Exception ignored in"
    r"|(?<=\s)(?:at (?:[\w$.<>/]{3,200}\((?:\w+\.\w+:\d+|Native Method|Unknown Source)\)"
    r"|(?:(?:new |async )?[\w$.<>]{1,100} \()[^\s()]{1,300}:\d+:\d+\))"
    r"|Caused by: |[├╰]─[▶>]|---> [A-Z]|\d{1,5} \| |compilation terminated\.|collect2: |ninja: build stopped"
    r"|g?make(?:\[\d+\])?: \*\*\*|note: run with |stack backtrace:|goroutine \d+ \[|\[signal SIG|--> \S+\.rs:\d"
    r"|what\(\): |error: aborting due|error: command '|For further information visit)"
)
# RE2 rules out most lines much faster than the pattern above can.
_FLATTENED = PatternSet(
    [
        r'.(Traceback \(|File "|Caused by|─[▶>]|--> |terminated\.|: \*\*\*|collect2|ninja: |note: r|goroutine )',
        r".(\sat (new |async )?\S+ ?\(|\d \| |\[signal|what\(\)|error: [ac]|xception|backtrace:|For further)",
        r'^(File "|Traceback \().*(Error|Interrupt)',
    ]
)
_RAISED = re.compile(r"(?<=\s)(?:[A-Za-z_][\w.]{0,100})?(?:Error|Exception|Interrupt)(?::\s|$)")
_LOOKS_WHOLE = re.compile(r"""(?:, in [\w<>]+|[.:)'"^])$""")
_BEGINS_ANEW = re.compile(r'\s*(?:File "|Traceback|at |[\w.]+(?:Error|Exception)\b|\S+:\d+|error\b|\[|#\d)')


def unescape_lines(text: str) -> str:
    """Open up logs that were pasted inside a JSON or Python string."""
    if "\\n" not in text and '{"' not in text:
        return text
    return "\n".join(_unescape(line) if "\\n" in line or '{"' in line else line for line in text.split("\n"))


def _unescape(line: str) -> str:
    if line.startswith('{"') and (message := _json_message(line)):
        return strip_markup(message)
    if not (found := _ESCAPED_LOG.search(line)):
        return line
    if end := _STRING_END.search(line, found.start()):
        line = f"{line[: end.start()]}\n{line[end.start() :]}"
    if (start := line.rfind('": "', 0, found.start())) >= 0:
        line = f"{line[: start + 4]}\n{line[start + 4 :]}"
    return _ESCAPE.sub(lambda escape: _UNESCAPED.get(escape[1], escape[0]), line)


def _json_message(line: str) -> str:
    """Return what one record of a JSON log says."""
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return ""
    if not record.keys() & _RECORD_KEYS:
        return ""
    parts = [part.rstrip("\n") for key in _MESSAGE_KEYS if isinstance(part := record.get(key), str)]
    level = str(record.get("level", "")).upper()
    return (f"[{level}] " if parts and level.isalpha() else "") + "\n".join(parts)


def join_hard_wraps(lines: list[str]) -> list[str]:
    """Rejoin lines that a terminal broke at its right edge, which shows as lines of exactly one width."""
    joined: list[str] = []
    for _, run in groupby(lines, lambda line: bool(line) and line != FENCE):
        paragraph = list(run)
        width = max(map(len, paragraph))
        joined += _join_at(paragraph, width) if 60 <= width <= 250 and len(paragraph) > 1 else paragraph
    return joined


def _join_at(lines: list[str], width: int) -> list[str]:
    full = {line for line in lines if len(line) == width}
    # Tables, rules and repeated log lines are of one width too, but they begin or end alike.
    varied = min(len({line[:6] for line in full}), len({line[-2:] for line in full}))
    certain = varied >= _LINES_THAT_PROVE_A_WIDTH
    if not (certain or width in _TERMINAL_WIDTHS) or any(line[-1] in "│|─=╮╯*" for line in full):
        return lines
    pieces = [lines[0]]
    for before, line in pairwise(lines):
        broken = len(before) == width and before[:3] != line[:3] and not _BEGINS_ANEW.match(line)
        if broken and (not certain or line.startswith("  ")):
            broken = not (_LOOKS_WHOLE.search(before[-60:]) or line.startswith("  ") or line[0].isupper())
        pieces.append(line if broken else f"\n{line}")
    return "".join(pieces).split("\n")


def split_flattened(line: str) -> list[str]:
    """Split a line that holds several, as when a form's one-line field swallowed the breaks."""
    if len(line) < 40 or not _FLATTENED.matching(line):
        return _cut(line)
    starts = [0, *(found.start() for found in _BEGINS_A_LINE.finditer(line, 1)), len(line)]
    pieces = []
    for start, end in pairwise(starts):
        piece = line[start:end].strip()
        if piece.startswith(('File "', "Traceback (")) and (raised := _RAISED.search(piece)):
            pieces += _cut(piece[: raised.start()].rstrip()) + _cut(piece[raised.start() :])
        else:
            pieces += _cut(piece)
    return pieces


def _cut(line: str) -> list[str]:
    if len(line) <= LONGEST_LINE:
        return [line] if line else []
    pieces = (line[start : start + LONGEST_LINE].strip() for start in range(0, len(line), LONGEST_LINE))
    return [piece for piece in pieces if piece]
