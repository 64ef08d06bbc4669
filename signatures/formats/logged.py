"""A complaint that a logger wrote at its error level. Programs carry on after these, so they count for little."""

import re

from signatures.finding import Evidence, Finding, Format, Parsed, one
from signatures.log import Log

_LEVEL = re.compile(r"ERROR|FATAL|CRITICAL|SEVERE|\[error\]|ERR!")
# Monolog, Python's default format, and libraries that put a place after the level.
_UNSTRIPPED_LEVEL = re.compile(
    r"\w+\.(?:ERROR|CRITICAL): |(?:ERROR|CRITICAL):[\w.]+:|\[(?:\w+ )?ERROR[ :][^\]]{1,200}\] "
)
_COMPLAINT = re.compile(
    r"\b(?:[Ff]ailed|[Cc]annot|[Cc]an't|[Cc]ould ?n[o']t|[Uu]nable|[Ii]nvalid|[Mm]issing|[Uu]n(?:expected|supported)"
    r"|not (?:found|supported|exist)|denied|refused|timed out)\b|^No \w+ \w|^\w+(?:Error|Exception)\(['\"]"
)
_CODE = re.compile(r"[=(]\S*$|^\S+ = |^(?:raise|return|self)\b|[{;]$")
_CONTEXT = re.compile(r' \{"\w+":.*')
_LOGFMT_LEVEL = re.compile(r"\b(?:level|lvl)=(?i:error|fatal|panic)\b")
_LOGFMT_FIELD = re.compile(r'\b(?:msg|err|error)="((?:[^"\\]|\\.)++)"')


def parse(log: Log, index: int) -> Parsed | None:
    line = log[index]
    if "=" in line.text and _LOGFMT_LEVEL.search(line.text):
        message = ": ".join(_LOGFMT_FIELD.findall(line.text)).replace('\\"', '"')
    elif level := _UNSTRIPPED_LEVEL.match(line.text):
        message = _CONTEXT.sub("", line.text[level.end() :]).strip()
    elif _LEVEL.search(line.prefix) and _COMPLAINT.search(line.text) and not _CODE.search(line.text[-80:]):
        message = line.text
    else:
        return None
    return one(Finding(message, message, index, evidence=Evidence.LOGGED)) if message else None


FORMAT = Format(92, ("error", "fatal", "critical", "severe", "err!", "=panic"), parse)
