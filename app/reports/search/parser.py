"""Read what a person typed or pasted into the search box.

The grammar is GitHub's: terms side by side must all hold, `-` or `NOT` negates, `OR` binds loosest, and
brackets group. Errors are full of colons, quotes and brackets, so text that reads as a log is taken whole,
and brackets only group in a query that uses `AND`, `OR` or `NOT`.
"""

import re
from dataclasses import dataclass, field
from datetime import datetime
from difflib import get_close_matches

import signatures
from app.reports.search import qualifiers
from app.reports.search.query import (
    All,
    Condition,
    Counted,
    Either,
    Log,
    Not,
    Place,
    Query,
    QueryError,
    Sort,
    Words,
)

MAX_LENGTH = 100_000
MAX_TERMS = 60
_MAX_DEPTH = 5
# One line of more words than this was pasted, not typed.
_MOST_TYPED_WORDS = 30

_OPERATORS = ("AND", "OR", "NOT")
_QUOTED = r'"(?:[^"\\\n]|\\.)*"'
_TOKEN = re.compile(rf"(?:{_QUOTED}|\S)+")
_QUALIFIER = re.compile(r"([A-Za-z][A-Za-z-]*):(?!:|//)(.*)")
_VALUE = re.compile(rf"{_QUOTED}|[^,]+")
_NAME = "|".join(sorted(qualifiers.NAMES))
_EDGE_QUALIFIER = re.compile(rf"-?(?:{_NAME}):[^:].*")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def parse(text: str, now: datetime, me: str | None = None) -> Query:
    """`me` is the viewer's GitHub login, for `author:@me`."""
    if len(text) > MAX_LENGTH:
        raise QueryError(f"The search has {len(text):,} characters, and the limit is {MAX_LENGTH:,}.")
    tokens, log = _split(_UNSTORABLE.sub(" ", text).strip())
    if len(tokens) > MAX_TERMS:
        raise QueryError(f"The search has {len(tokens)} terms, and the limit is {MAX_TERMS}.")
    if any(token in _OPERATORS for token in tokens):
        tokens = [part for token in tokens for part in _free_brackets(token)]
        grammar = _Grammar(tokens, now, me, brackets=True)
    else:
        grammar = _Grammar(tokens, now, me, brackets=False)
    condition = grammar.whole()
    return Query(condition, log, frozenset(grammar.places or Place), grammar.sort)


def quote(value: str) -> str:
    """`value` as it must be written after a qualifier's colon."""
    if re.fullmatch(r"\w[\w./=+-]*", value):
        return value
    return '"' + re.sub(r'(["\\])', r"\\\1", " ".join(value.splitlines())) + '"'


def _split(text: str) -> tuple[list[str], Log | None]:
    """Separate a pasted log from the qualifiers before and after it."""
    if len(text) < 2_000:
        # Phones type curly quotes.
        text = text if '"' in text or "\n" in text else re.sub("[“”]", '"', text)
        found = list(_TOKEN.finditer(text))
    else:
        # Looking for the end of each quotation would take quadratic time on a long line of quotes.
        found = list(re.finditer(r'[\w-]{1,12}:"[^"\n]{0,200}"|\S+', text))
    tokens = [token[0] for token in found]
    inner = [i for i, token in enumerate(tokens) if not _EDGE_QUALIFIER.fullmatch(token)]
    if not inner:
        return tokens, None
    first, last = inner[0], inner[-1]
    middle = text[found[first].start() : found[last].end()]
    if _is_log(middle, tokens[first : last + 1]):
        return tokens[:first] + tokens[last + 1 :], Log(middle)
    return tokens, None


def _is_log(text: str, tokens: list[str]) -> bool:
    if "\n" in text or len(text) >= 2_000:
        return True
    typed = any(token in _OPERATORS or _EDGE_QUALIFIER.fullmatch(token) for token in tokens)
    if len(tokens) < 2 or text.startswith('"') or (typed and ": " not in text):
        return False
    return len(tokens) > _MOST_TYPED_WORDS or signatures.analyze(text).cause is not None


def _free_brackets(token: str) -> list[str]:
    """Split the grouping brackets off a term, leaving those of `main()` or a quotation alone."""
    opening = re.match(r"(?:-?\()*", token)
    assert opening is not None
    rest = token[opening.end() :]
    bare = re.sub(_QUOTED, "", rest)
    closing = max(0, min(len(rest) - len(rest.rstrip(")")), bare.count(")") - bare.count("(")))
    before = ["NOT" if mark == "-" else mark for mark in opening[0]]
    return [*before, *filter(None, [rest[: len(rest) - closing]]), *")" * closing]


def _unquote(text: str) -> str:
    if re.fullmatch(_QUOTED, text):
        return re.sub(r'\\(["\\])', r"\1", text[1:-1])
    if text.startswith('"') and '"' not in text[1:].replace('\\"', ""):
        raise QueryError(f"The quotation that starts at {text[:40]} is never closed.")
    return text


@dataclass
class _Grammar:
    tokens: list[str]
    now: datetime
    me: str | None
    brackets: bool
    places: set[Place] = field(default_factory=set)
    sort: Sort | None = None

    def whole(self) -> All:
        condition = self._either(0)
        if self.tokens:
            raise QueryError("A closing bracket has no opening one.")
        return condition if isinstance(condition, All) else All((condition,))

    def _take(self, word: str) -> bool:
        if self.tokens[:1] != [word]:
            return False
        self.tokens.pop(0)
        return True

    def _at_end(self) -> bool:
        return not self.tokens or self.tokens[0] == "OR" or (self.brackets and self.tokens[0] == ")")

    def _either(self, depth: int) -> All | Either:
        if depth > _MAX_DEPTH:
            raise QueryError(f"Brackets can be nested {_MAX_DEPTH} deep at most.")
        sides = [self._all(depth)]
        while self._take("OR"):
            sides.append(self._all(depth))
        if len(sides) == 1:
            return sides[0]
        if not all(side.parts for side in sides):
            raise QueryError("OR needs something to search for on each side.")
        return Either(tuple(sides))

    def _all(self, depth: int) -> All:
        parts: list[Condition] = []
        while not self._at_end():
            if self._take("AND") and (not parts or self._at_end()):
                raise QueryError("AND needs something to search for on each side.")
            if (part := self._term(depth)) is not None:
                parts.append(part)
        return All(tuple(parts))

    def _term(self, depth: int) -> Condition | None:
        negated = False
        while self._take("NOT"):
            negated = not negated
            if self._at_end():
                raise QueryError("NOT needs something to leave out after it.")
        token = self.tokens.pop(0)
        part: Condition | None
        if self.brackets and token == "(":
            part = self._either(depth + 1)
            if not self._take(")"):
                raise QueryError("A bracket is never closed.")
        else:
            # Two dashes start a command-line flag, which people search for more often than they leave it out.
            if re.match(r"-[^-]", token):
                negated, token = not negated, token[1:]
            part = self._leaf(token, negated)
        return Not(part) if negated and part is not None else part

    def _leaf(self, token: str, negated: bool) -> Condition | None:
        if number := re.fullmatch(r"#([0-9]{1,9})", token):
            return Counted("number", int(number[1]), int(number[1]) + 1)
        qualifier = _QUALIFIER.fullmatch(token)
        if qualifier is None:
            return Words(_unquote(token))
        name, value = qualifier[1].lower(), qualifier[2]
        if name not in qualifiers.NAMES:
            _refuse_if_meant_as_qualifier(qualifier[1], value)
            return Words(token)
        if not value and name in ("error", "version", "reason") and self.tokens:
            return Words(name)  # "error: no such file" is the start of a message
        values = [_unquote(one) for one in _VALUE.findall(value)]
        if not values or not all(one.strip() for one in values):
            raise QueryError(f"{name}: needs a value straight after the colon, with no space.")
        if len(values) > MAX_TERMS:
            raise QueryError(f"{name}: has {len(values)} values, and the limit is {MAX_TERMS}.")
        if name in ("in", "sort"):
            if negated:
                raise QueryError(f"{name}: cannot be negated.")
            if name == "in":
                self.places.update(map(qualifiers.place, values))
            else:
                self.sort = qualifiers.sort(",".join(values))
            return None
        parts = tuple(qualifiers.meaning(name, one, self.now, self.me) for one in values)
        return parts[0] if len(parts) == 1 else Either(parts)


def _refuse_if_meant_as_qualifier(name: str, value: str) -> None:
    """`lable:bug` is a slip; `cuda:0`, `KeyError:` and `node:fs/promises` are text."""
    close = get_close_matches(name.lower(), sorted(qualifiers.NAMES), n=1, cutoff=0.75)
    if value and name.islower() and (close or re.fullmatch(r'[A-Za-z][\w-]*|".*"', value)):
        guess = f"Did you mean {close[0]}:? " if close else ""
        raise QueryError(
            f"There is no qualifier {name}:. {guess}To search for the text, put it in quotes. "
            f"The qualifiers are {', '.join(sorted(qualifiers.NAMES))}."
        )
