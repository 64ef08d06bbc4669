"""Read an exception whose stack follows it, innermost call first, as on the JVM, .NET and Node."""

from collections.abc import Callable
from dataclasses import replace

from signatures.finding import Evidence, Link, Parsed
from signatures.frames import clean_stack
from signatures.log import Log, following

ReadCall = Callable[[str], tuple[str, str] | None]
_LONGEST_MESSAGE = 6


def read_stack(log: Log, start: int, read_call: ReadCall) -> tuple[list[tuple[str, str]], int]:
    """Return the calls from line `start` on, innermost last, and the index after them.

    A few more lines of the message may come first, but not another exception.
    """
    end = _first_call(log, start, read_call)
    if end is None:
        return [], start
    calls = []
    while end < len(log) and (call := read_call(log[end].text)):
        calls.append(call)
        end += 1
    return calls[::-1], end


def _first_call(log: Log, start: int, read_call: ReadCall) -> int | None:
    for index, text in following(log, start - 1, _LONGEST_MESSAGE):
        if read_call(text):
            return index
        if text.startswith(("Caused by", "--->")) or "Exception" in text or "Error:" in text:
            break
    return None


def with_stack(parsed: Parsed, calls: list[tuple[str, str]], end: int, link: Link | None) -> Parsed:
    """Give the findings their stack, which also shows that they are real output, whatever stood before."""
    frames = clean_stack(calls)
    first, *inner = (
        replace(finding, frames=frames, evidence=Evidence.REPORTED if calls or link else finding.evidence)
        for finding in parsed.findings
    )
    return Parsed((replace(first, link=link), *inner), max(end, parsed.end))
