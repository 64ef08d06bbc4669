"""Cut what a person typed or pasted into terms, and tell an error's text from the operators beside it.

Errors are full of colons, dashes, quotes and brackets, so text that reads as one is a single term.
"""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from itertools import groupby

import signatures
from app.search.qualifiers import NAMES, ONLY_ON_GITHUB
from app.search.query import Log

Term = str | Log
CauseLookup = Callable[[str], str | None]
"""Gives the shortest cause in the repository that holds a text, on one line."""

QUOTED = r'"(?:[^"\\\n]|\\.)*"'
_KEYWORDS = ("AND", "OR", "NOT")
# More than this was pasted, not typed.
_MOST_TYPED_WORDS, _MOST_TYPED_CHARACTERS = 30, 2_000
_TOKEN = re.compile(rf"(?:{QUOTED}|\S)+")
# A log's quotes need not pair up, and looking for the end of each would take quadratic time.
_TOKEN_IN_LOG = re.compile(r'(?:[\w(-]{1,14}:|-)"[^"\n]{0,200}"\)*|\S+')
_OPENING = re.compile(r"(?:-?\()*")
_QUALIFIER = re.compile(r"-?([A-Za-z][A-Za-z-]*):(?!:|//)(.+)")
# Not `-v`, `-O2=x` or `-bash:`, which belong to the error.
_LEFT_OUT = re.compile(rf"-(?:\w[\w./-]*\w|#[0-9]+|{QUOTED})\)*")
_SHOUTED = re.compile(r"NOT (?:NULL|EXISTS|FOUND|IN|VALID|ALLOWED|SUPPORTED|IMPLEMENTED)\b")


def split(text: str, cause_holding: CauseLookup) -> tuple[list[Term], bool]:
    """The terms, and whether brackets among them group."""
    is_pasted = "\n" in text or len(text) >= _MOST_TYPED_CHARACTERS
    if not is_pasted and '"' not in text:
        text = re.sub("[“”]", '"', text)  # Phones type curly quotes.
    found = list((_TOKEN_IN_LOG if is_pasted else _TOKEN).finditer(text))
    tokens = [token[0] for token in found]

    def piece(run: Sequence[int]) -> str:
        return text[found[run[0]].start() : found[run[-1]].end()]

    if not tokens:
        return [], False
    inner = _between_operators(tokens)
    stored = (
        span for span in _spans_of_a_cause(tokens, inner) if _is_stored_cause(piece(span), cause_holding)
    )
    if log := next(stored, inner if is_pasted or len(inner) > _MOST_TYPED_WORDS else None):
        return _with_brackets([*tokens[: log.start], Log(piece(log)), *tokens[log.stop :]])

    terms: list[Term] = []
    for are_operators, group in groupby(range(len(tokens)), lambda i: _is_operator(tokens, i)):
        run = list(group)
        if not are_operators and len(run) > 1 and _reads_as_error(piece(run)):
            terms.append(Log(piece(run)))
        else:
            terms += tokens[run[0] : run[-1] + 1]
    return _with_brackets(terms)


def one_line(text: str) -> str:
    return " ".join(text.split())


def _is_operator(tokens: Sequence[str], i: int) -> bool:
    if tokens[i] in _KEYWORDS:
        return not _SHOUTED.match(" ".join(tokens[i : i + 2]))
    if i > 0 and tokens[i - 1] == "NOT" and not tokens[i].endswith(":"):
        return not _SHOUTED.match(f"NOT {tokens[i]}")
    bare = _OPENING.sub("", tokens[i], count=1)
    is_phrase = " " in bare and re.fullmatch(rf"{QUOTED}\)*", bare)
    return bool(tokens[i].startswith("-(") or is_phrase or _is_qualifier(bare) or _LEFT_OUT.fullmatch(bare))


def _is_qualifier(token: str) -> bool:
    """A misspelt one counts, so that it is refused and not searched for."""
    qualifier = _QUALIFIER.fullmatch(token)
    if qualifier is None or not qualifier[1].islower():
        return False
    name, value = qualifier.groups()
    is_slip = value[0].isalpha() and bool(get_close_matches(name, NAMES, n=1, cutoff=0.75))
    return name in NAMES or name in ONLY_ON_GITHUB or is_slip


def _between_operators(tokens: Sequence[str]) -> range:
    """The tokens that are left when the operators at either end are taken off."""
    every = range(len(tokens))
    first = next((i for i in every if not _is_operator(tokens, i)), None)
    last = next((i for i in reversed(every) if not _is_operator(tokens, i)), -1)
    return range(first or 0, last + 1)


def _spans_of_a_cause(tokens: Sequence[str], inner: range) -> list[range]:
    """A cause may end in what looks like an operator, as `cannot find -lzstd` does. The longest comes first."""
    ends = range(min(len(tokens), inner.stop + 3), inner.stop - 1, -1) if inner else ()
    return [range(inner.start, end) for end in ends if end - inner.start > 1]


def _is_stored_cause(text: str, cause_holding: CauseLookup) -> bool:
    """Any few words are part of some cause, so a part counts only if it reads as an error by itself."""
    if "\n" in text and (cause := signatures.analyze(text).cause) and cause.text.endswith(text.split()[-1]):
        text = cause.text
    line = one_line(text)
    stored = cause_holding(line)
    return stored is not None and (stored == line or _reads_as_error(line))


def _reads_as_error(text: str) -> bool:
    return not text.startswith('"') and signatures.analyze(text.lstrip("(")).cause is not None


def _with_brackets(terms: list[Term]) -> tuple[list[Term], bool]:
    """`main()` and `(null)` are words, so brackets group only in a search that has something to group."""
    typed = [term for term in terms if isinstance(term, str)]
    if not any(
        token in _KEYWORDS or (token.startswith(("(", "-(")) and _is_operator(typed, i))
        for i, token in enumerate(typed)
    ):
        return terms, False
    return [part for term in terms for part in _free_brackets(term)], True


def _free_brackets(term: Term) -> list[Term]:
    """Split the grouping brackets off a term, leaving those of `main()` or a quotation alone."""
    text = term.text if isinstance(term, Log) else term
    if "\n" in text or len(text) >= _MOST_TYPED_CHARACTERS:
        return [term]
    rest = _OPENING.sub("", text, count=1)
    bare = re.sub(QUOTED, "", rest)
    closing = max(0, min(len(rest) - len(rest.rstrip(")")), bare.count(")") - bare.count("(")))
    before = ["NOT" if mark == "-" else mark for mark in text.removesuffix(rest)]
    middle = rest[: len(rest) - closing]
    return [*before, *([Log(middle) if isinstance(term, Log) else middle] if middle else []), *")" * closing]
