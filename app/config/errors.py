"""What is wrong with a config file, said so that its author can fix it."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from app.domain.errors import UserError

_MOST_SHOWN = 20
_LONGEST_QUOTE = 60


@dataclass(frozen=True)
class Problem:
    message: str
    line: int | None = None
    key: str = ""

    def __str__(self) -> str:
        place = f"line {self.line}" if self.line else ""
        return ": ".join(part for part in (place, self.key, self.message) if part)


class ConfigError(UserError):
    """The file cannot be used. Its text is one problem a line, in the order of the file."""

    def __init__(self, *problems: Problem) -> None:
        self.problems = tuple(sorted(problems, key=lambda problem: problem.line or 0))
        lines = [str(problem) for problem in self.problems[:_MOST_SHOWN]]
        if len(problems) > _MOST_SHOWN:
            lines.append(f"and {len(problems) - _MOST_SHOWN} more problems")
        super().__init__("\n".join(lines))


def excerpt(text: str) -> str:
    """The user's text, cut short and on one printable line."""
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text[:_LONGEST_QUOTE])
    return shown + ("…" if len(text) > _LONGEST_QUOTE else "")


def describe(value: object) -> str:
    if value is None:
        return "an empty value"
    if isinstance(value, dict):
        return "a mapping"
    if isinstance(value, list | tuple):
        return "a list"
    return f"'{excerpt(str(value))}'"


def nearest(word: str, valid: Iterable[str], cutoff: float = 0.6) -> str | None:
    return next(iter(get_close_matches(word[:_LONGEST_QUOTE].lower(), list(valid), 1, cutoff)), None)


def not_one_of(value: object, valid: Iterable[str]) -> str:
    names = list(valid)
    guess = nearest(value, names) if isinstance(value, str) else None
    return f"{describe(value)} is not one of {', '.join(names)}" + (
        f"; did you mean '{guess}'?" if guess else ""
    )
