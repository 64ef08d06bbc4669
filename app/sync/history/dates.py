"""Reads a moment however it is spelled, and refuses one that could mean two things."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

_HINT = "write it like 2024-03-01T09:30:00Z"
_YEARS = range(1971, 2200)
_LONGEST = 80
_EPOCH = re.compile(r"\d{9,10}(\.\d+)?|(?P<milliseconds>\d{12,13})", re.ASCII)
_YEAR_FIRST = re.compile(r"\d{4}(?:[-/.](?P<month>\d\d?)\b)?", re.ASCII)
_ZONE_NAME = re.compile(r"\s*(\([^()]*\)|\[[^][]*\]|\s[A-Z]{3,4})$")
# dateutil reads "GMT+2" as POSIX does, west of Greenwich. People and JavaScript mean east.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC)\s*(?=[+-]\d)", re.IGNORECASE)
_HAS_OFFSET = re.compile(r":\d\d(?:\.\d+)?\s*(?:[+-]\d\d:?\d\d|Z)$")


def parse_moment(text: str) -> datetime:
    """In UTC, which is also what a moment without a zone is taken to be. Raises ValueError."""
    text = text.strip()
    try:
        moment = _parse(text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except _Unclear as reason:
        raise ValueError(f"{text!r} {reason}; {_HINT}") from None
    except (ValueError, ArithmeticError):
        raise ValueError(f"{text[:_LONGEST]!r} is not a date; {_HINT}") from None
    if moment.year not in _YEARS:
        raise ValueError(f"{text!r} is in the year {moment.year}; {_HINT}")
    return moment


class _Unclear(Exception):
    pass


def _parse(text: str) -> datetime:
    if len(text) > _LONGEST:
        raise ValueError
    if epoch := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(float(text) / (1000 if epoch["milliseconds"] else 1), UTC)
    try:
        return datetime.fromisoformat(text.upper())
    except ValueError:
        return _parse_loosely(text)


def _parse_loosely(text: str) -> datetime:
    text = _NAMED_OFFSET.sub("", text)
    if _HAS_OFFSET.search(bare := _ZONE_NAME.sub("", text)):
        text = bare

    def read(default: datetime, *, day_first: bool) -> datetime:
        return parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)

    one, other = datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 2, tzinfo=UTC)
    moment = read(one, day_first=False)
    if moment != read(other, day_first=False):
        raise _Unclear("lacks its year, month or day")
    if str(moment.year) not in text:
        raise _Unclear("has no four-digit year")
    year_first = _YEAR_FIRST.match(text)
    if year_first and int(year_first["month"] or moment.month) != moment.month:
        raise ValueError
    if not year_first and moment != read(one, day_first=True):
        raise _Unclear("could be day first or month first")
    return moment


def _zone(name: str | None, offset: int | None) -> tzinfo:
    if name and offset is None:
        raise _Unclear(f"has the zone {name}, which does not name one offset")
    return timezone(timedelta(seconds=offset or 0))
