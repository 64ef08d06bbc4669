"""The kinds of value in a config file: how each is read, written back, and described to an editor."""

import math
import re
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from typing import Annotated, Any, Literal

from croniter import CroniterError, croniter
from pydantic import AfterValidator, BeforeValidator, PlainSerializer, WithJsonSchema

from app.config.errors import describe, not_one_of
from signatures.known import pack_names
from signatures.patterns import PatternSet

MAX_LABEL = 50
MAX_NAMES = 200
MAX_MESSAGE = 4000
MAX_DURATION = timedelta(days=36_500)

_TRUE = {"true", "yes", "on"}
_FALSE = {"false", "no", "off"}
_SECONDS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}
_UNITS = "w|weeks?|d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?"
_AMOUNT = re.compile(rf"([0-9]{{1,12}}(?:\.[0-9]{{1,6}})?) ?({_UNITS})(?![a-z]) ?")
_CRON_FIELD = re.compile(
    r"(?:[0-9*/,-]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|sun|mon|tue|wed|thu|fri|sat)+"
)
_CRON_NAMES = {"@hourly", "@daily", "@weekly", "@monthly", "@yearly"}


def schema(kind: str, **keywords: Any) -> WithJsonSchema:
    """`kind` is the type in words, for the reference page."""
    return WithJsonSchema({"x-kind": kind, **keywords})


def word(value: object) -> str | None:
    """A scalar in lower case, to compare with keywords."""
    return str(value).strip().lower() if isinstance(value, str | int | float) else None


def is_on(value: object) -> bool:
    return word(value) in _TRUE


def is_off(value: object) -> bool:
    return word(value) in _FALSE


def as_list(value: object) -> list[Any]:
    if isinstance(value, list | tuple):
        return [item for item in value if item is not None]
    return [] if value is None else [value]


def at_most(most: int) -> BeforeValidator:
    """Reads a single value as a list of one, and refuses a long list before its items are checked."""

    def read(value: object) -> list[Any]:
        items = as_list(value)
        if len(items) > most:
            raise ValueError(f"has {len(items)} entries; the limit is {most}")
        return items

    return BeforeValidator(read)


def one_or_many(item: dict[str, Any]) -> list[dict[str, Any]]:
    return [item, {"type": "array", "items": item}]


def _flag(value: object) -> bool:
    if not is_on(value) and not is_off(value):
        raise ValueError(not_one_of(value, ("true", "false")))
    return is_on(value)


def _number(value: object) -> float:
    try:
        return float(word(value) or "")
    except ValueError:
        return math.nan


def whole_number(least: int, most: int) -> BeforeValidator:
    def read(value: object) -> int:
        number = _number(value)
        if not (least <= number <= most and number.is_integer()):
            raise ValueError(f"expected a whole number from {least} to {most}, not {describe(value)}")
        return int(number)

    return BeforeValidator(read)


def whole_number_schema(least: int, most: int) -> WithJsonSchema:
    return schema(f"{least} to {most}", type="integer", minimum=least, maximum=most)


def choice(options: type[StrEnum]) -> BeforeValidator:
    def read(value: object) -> StrEnum:
        for option in options:
            if word(value) == option.value:
                return option
        raise ValueError(not_one_of(value, options))

    return BeforeValidator(read)


def choice_schema(options: type[StrEnum]) -> WithJsonSchema:
    names = [option.value for option in options]
    return schema(", ".join(f"`{name}`" for name in names), enum=names)


def _text(longest: int) -> Callable[[object], str]:
    def read(value: object) -> str:
        if not isinstance(value, str):
            hint = "; put text that holds [, { or ': ' in quotes" if isinstance(value, dict | list) else ""
            raise ValueError(f"expected text, not {describe(value)}{hint}")
        if not value.strip():
            raise ValueError("must not be empty")
        if len(value.strip()) > longest:
            raise ValueError(f"is {len(value.strip())} characters long; the limit is {longest}")
        return value.strip()

    return read


def _unless_off(read: Callable[[object], object]) -> BeforeValidator:
    return BeforeValidator(
        lambda value: None if value is None or value == "" or is_off(value) else read(value)
    )


def _name(longest: int) -> Callable[[object], str]:
    def read(value: object) -> str:
        name = _text(longest)(value)
        if re.search(r"[\x00-\x1f]", name):
            raise ValueError(f"{describe(name)} must be on one line")
        return name

    return read


def _label(value: object) -> str:
    if word(value) in ("true", "false"):
        raise ValueError(f"expected the name of a label, not {describe(value)}")
    return _name(MAX_LABEL)(value)


def _split(value: object) -> list[Any]:
    if word(value) == "false":
        return []
    # Read as one name, `pinned, security` would silently match nothing.
    items = re.split("[,\n]", value) if isinstance(value, str) else as_list(value)
    if len(items) > MAX_NAMES:
        raise ValueError(f"has {len(items)} entries; the limit is {MAX_NAMES}")
    return [item for item in items if not isinstance(item, str) or item.strip()]


def _all_or_names(value: object) -> bool | tuple[str, ...]:
    if is_on(value) or is_off(value):
        return is_on(value)
    return tuple(_name(255)(item) for item in _split(value)) or False


def read_duration(value: object) -> timedelta | None:
    if isinstance(value, timedelta):
        return value
    text = " ".join((word(value) or "").split())
    if value is None or text == "never" or is_off(value):
        return None
    if re.search(r"[0-9] ?M\b", str(value)):
        raise ValueError(
            f"{describe(value)} could be minutes or months; write minutes as 30m, months as 180d"
        )
    if re.fullmatch("[0-9]{1,5}", text):
        raise ValueError(f"{describe(value)} needs a unit (s, m, h, d or w); did you mean '{text}d'?")
    if not text or _AMOUNT.sub("", text):
        raise ValueError(f"expected a duration such as 60d, 12h, 30m or 45s, or never, not {describe(value)}")
    seconds = round(sum(float(amount) * _SECONDS[unit[0]] for amount, unit in _AMOUNT.findall(text)))
    if not 1 <= seconds <= MAX_DURATION.total_seconds():
        raise ValueError(f"{describe(value)} must be from 1s to {MAX_DURATION.days}d, or never")
    return timedelta(seconds=seconds)


def format_duration(duration: timedelta | None) -> str:
    if duration is None:
        return "never"
    seconds = round(duration.total_seconds())
    unit = next(unit for unit in "dhms" if seconds % _SECONDS[unit] == 0)
    return f"{seconds // _SECONDS[unit]}{unit}"


def _cron(value: object) -> str:
    fields = _text(200)(value).lower().split()
    cron = " ".join(fields)
    if cron not in _CRON_NAMES and not (len(fields) == 5 and all(map(_CRON_FIELD.fullmatch, fields))):
        raise ValueError(
            f"expected five cron fields (minute hour day month weekday) such as '17 3 * * *', "
            f"not {describe(value)}"
        )
    try:
        croniter(cron, datetime(2000, 1, 1, tzinfo=UTC)).get_next(datetime)
    except (CroniterError, ValueError):
        raise ValueError(f"{describe(value)} names no time that exists") from None
    return cron


def _confidence(value: object) -> float | Literal["auto"]:
    text = word(value) or ""
    if text == "auto":
        return "auto"
    number = _number(text[:-1]) / 100 if text.endswith("%") else _number(text)
    if not 0 <= number <= 1:
        raise ValueError(f"expected auto or a number from 0 to 1 such as 0.8, not {describe(value)}")
    return number


def _day(value: object) -> date:
    try:
        return date.fromisoformat(str(value).strip())
    except ValueError:
        raise ValueError(f"expected a date as YYYY-MM-DD, not {describe(value)}") from None


def _pattern(value: object) -> str:
    _text(2000)(value)
    # Spaces at the ends of a pattern count; the newline that ends a `|` block was never meant.
    pattern = str(value).rstrip("\n")
    compiled = PatternSet([pattern])
    if compiled.matching("") and compiled.matching("\N{SNOWMAN}"):
        raise ValueError(f"{describe(pattern)} matches every text; look for a stray | or *")
    return pattern


def run_together(patterns: tuple[str, ...]) -> tuple[str, ...]:
    """Patterns that RE2 takes one by one can still be too large as a set."""
    if len(patterns) > 1:
        PatternSet(patterns)
    return patterns


def _repository(value: object) -> str:
    found = re.fullmatch(
        r"(?:https://[^/]+/)?([\w-]+/(?!\.+$)[\w.-]+?)(?:\.git)?/?", _name(200)(value), re.ASCII
    )
    if not found:
        raise ValueError(f"expected a repository as owner/name, not {describe(value)}")
    return found[1]


def _pack(value: object) -> str:
    names = sorted(pack_names())
    if word(value) not in names:
        raise ValueError(not_one_of(value, names))
    return str(word(value))


def _packs(value: object) -> list[Any] | None:
    items = _split(value)
    words = [word(item) for item in items]
    if value is None or words == ["all"] or is_on(value):
        return None
    return [] if words == ["none"] or is_off(value) else items


def _issue_number(value: object) -> int:
    found = re.fullmatch("#?([1-9][0-9]{0,8})", word(value) or "")
    if not found:
        hint = "; # starts a comment in YAML" if value is None else ""
        raise ValueError(f"expected an issue number such as 123, not {describe(value)}{hint}")
    return int(found[1])


def _votes(value: object) -> int | None:
    if value is None or is_off(value) or word(value) == "never":
        return None
    number = _number(value)
    if not (0 <= number <= 1_000_000 and number.is_integer()):
        raise ValueError(f"expected a number of votes, or false, not {describe(value)}")
    return int(number) or None


_STRING = {"type": "string", "minLength": 1}
_LABEL = _STRING | {"maxLength": MAX_LABEL}
_MESSAGE = _STRING | {"maxLength": MAX_MESSAGE}
_OFF = {"enum": [False, None]}
_FALSE_FOR_NONE = PlainSerializer(lambda value: False if value is None else value, when_used="json")

Flag = Annotated[bool, BeforeValidator(_flag), schema("`true`, `false`", type="boolean")]
Name = Annotated[str, BeforeValidator(_name(255))]
OptionalName = Annotated[str | None, _unless_off(_name(100)), schema("text", anyOf=[_STRING, _OFF])]
Label = Annotated[str, BeforeValidator(_label), schema("label", **_LABEL)]
OptionalLabel = Annotated[
    str | None,
    _unless_off(_label),
    _FALSE_FOR_NONE,
    schema("label or `false`", anyOf=[_LABEL, _OFF]),
]
Labels = Annotated[tuple[Label, ...], BeforeValidator(_split), schema("labels", anyOf=one_or_many(_STRING))]
Logins = Annotated[
    tuple[Annotated[Name, AfterValidator(lambda login: login.lstrip("@") or login)], ...],
    BeforeValidator(_split),
    schema("logins", anyOf=one_or_many(_STRING)),
]
Keyword = Annotated[Name, AfterValidator(str.lower)]
Keywords = Annotated[
    tuple[Keyword, ...],
    BeforeValidator(_split),
    schema("names", anyOf=one_or_many(_STRING)),
]
Packages = Annotated[Keywords, AfterValidator(lambda names: tuple(name.replace("_", "-") for name in names))]
AllOrNames = Annotated[
    bool | tuple[str, ...],
    BeforeValidator(_all_or_names),
    schema("`true`, `false` or names", anyOf=[{"type": "boolean"}, *one_or_many(_STRING)]),
]
Message = Annotated[str | None, _unless_off(_text(MAX_MESSAGE)), schema("Markdown", anyOf=[_MESSAGE, _OFF])]
MessageOrFlag = Annotated[
    str | bool,
    BeforeValidator(
        lambda value: is_on(value) if is_on(value) or is_off(value) else _text(MAX_MESSAGE)(value)
    ),
    schema("Markdown, `true`, `false`", anyOf=[_MESSAGE, {"type": "boolean"}]),
]
Duration = Annotated[
    timedelta | None,
    BeforeValidator(read_duration),
    PlainSerializer(format_duration, when_used="json"),
    schema("duration or `never`", type="string", pattern=rf"^(never|([0-9]+(\.[0-9]+)? ?({_UNITS}) ?)+)$"),
]
Cron = Annotated[str, BeforeValidator(_cron), schema("cron", **_STRING)]
Confidence = Annotated[
    float | Literal["auto"],
    BeforeValidator(_confidence),
    schema("`auto` or 0 to 1", anyOf=[{"const": "auto"}, {"type": "number", "minimum": 0, "maximum": 1}]),
]
Day = Annotated[date | None, _unless_off(_day), schema("YYYY-MM-DD", type=["string", "null"], format="date")]
Pattern = Annotated[str, BeforeValidator(_pattern), schema("pattern", **_STRING)]
Patterns = Annotated[
    tuple[Pattern, ...],
    at_most(MAX_NAMES),
    AfterValidator(run_together),
    schema("patterns", anyOf=one_or_many(_STRING)),
]
Repositories = Annotated[
    tuple[Annotated[str, BeforeValidator(_repository)], ...],
    at_most(10),
    BeforeValidator(_split),
    schema("up to 10 of `owner/name`", anyOf=one_or_many(_STRING)),
]
Packs = Annotated[
    tuple[Annotated[str, BeforeValidator(_pack)], ...] | None,
    BeforeValidator(_packs),
    PlainSerializer(lambda names: "all" if names is None else list(names), when_used="json"),
    schema("`all`, `none` or names", anyOf=one_or_many(_STRING)),
]
IssueNumber = Annotated[
    int | None, BeforeValidator(_issue_number), schema("number", type="integer", minimum=1)
]
Votes = Annotated[
    int | None,
    BeforeValidator(_votes),
    _FALSE_FOR_NONE,
    schema("number or `false`", anyOf=[{"type": "integer", "minimum": 0}, _OFF]),
]
