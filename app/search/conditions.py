"""A parsed search as an SQL condition on `Issue`."""

import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, assert_never

from sqlalchemy import (
    ColumnElement,
    Numeric,
    SQLColumnExpression,
    Text,
    and_,
    cast,
    exists,
    false,
    func,
    literal_column,
    or_,
    true,
)
from sqlalchemy.dialects.postgresql import ARRAY, TSQUERY

from app.display.issues import IS_DUPLICATE, IS_RESPONSE, cause_says, own_package
from app.index.error_groups import present_fingerprint
from app.search.query import (
    All,
    Condition,
    Counted,
    Dated,
    Either,
    Equals,
    Fact,
    Field,
    Holds,
    Log,
    Not,
    Place,
    QueryError,
    Version,
    Words,
)
from app.search.terms import one_line
from app.store.tables.index import ErrorGroup, StoredAnalysis
from app.store.tables.mirror import Comment, Issue, Repository
from app.store.tables.search import TITLE_WORDS, SearchText
from app.store.tables.stale import Turn
from signatures import LONGEST_ERROR, Error, analyze, package_name

Test = ColumnElement[bool]

_LANGUAGE: ColumnElement[str] = literal_column("'search_english'")
_WEIGHTS = {Place.TITLE: "A", Place.BODY: "C", Place.COMMENTS: "D"}
_LONGEST_LINE, _MOST_LIKE_WORDS = 2_000, 8
_COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_RANGED: dict[str, SQLColumnExpression[Any]] = {
    "created": Issue.created_at,
    "updated": Issue.updated_at,
    "closed": Issue.closed_at,
    "comments": Issue.comment_count,
    "reactions": Issue.upvotes,
    "number": Issue.number,
}


def words_in(condition: Condition) -> Iterator[str]:
    """The words that a result is wanted for."""
    if isinstance(condition, Words):
        yield condition.text
    elif isinstance(condition, All | Either):
        for part in condition.parts:
            yield from words_in(part)


def tests_versions(condition: Condition) -> bool:
    if isinstance(condition, All | Either):
        return any(map(tests_versions, condition.parts))
    return tests_versions(condition.part) if isinstance(condition, Not) else isinstance(condition, Version)


def phrases(texts: Sequence[str], joiner: str) -> ColumnElement[Any]:
    each: list[ColumnElement[Any]] = [func.phraseto_tsquery(_LANGUAGE, func.search_words(t)) for t in texts]
    return reduce(lambda left, right: left.op(joiner)(right), each)


def holds_phrase(text: ColumnElement[str], phrase: str) -> Test:
    """For a text whose words are not stored. It is read for each row, so narrow the rows first."""
    return func.to_tsvector(_LANGUAGE, func.search_words(text)).bool_op("@@")(phrases([phrase], "&&"))


def has_fingerprint(repository: Repository, fingerprint: str) -> Test:
    """The issue is in that error's group, as upgrades and maintainers have left it."""
    present = present_fingerprint(repository.id, ErrorGroup.fingerprint == fingerprint)
    return _analysis(StoredAnalysis.fingerprint == present)


def cause_holds(line: str) -> Test:
    """A condition on `StoredAnalysis`. A page shows a cause on one line, and people copy it from there."""
    parts = line.split("[masked]")
    # Each mask adds a condition, so the line has a limit with its masks too.
    if len(line) > _LONGEST_LINE or sum(map(len, parts)) > LONGEST_ERROR:
        return false()
    words = " ".join(parts).split()[:_MOST_LIKE_WORDS]
    like = "%".join(re.sub(r"([\\%_])", r"\\\1", word) for word in words)
    flat = func.regexp_replace(StoredAnalysis.cause_text, r"\s+", " ", "g")
    # LIKE is much the quicker, and leaves the regular expression few rows.
    return and_(StoredAnalysis.cause_text.like(f"%{like}%"), *(func.strpos(flat, part) > 0 for part in parts))


@dataclass(frozen=True)
class Translator:
    places: frozenset[Place]
    repository: Repository

    def sql(self, condition: Condition) -> Test:
        """Never NULL, so that negating it gives exactly the other issues."""
        match condition:
            case All(parts):
                words = [part.text for part in parts if isinstance(part, Words)]
                others = [self.sql(part) for part in parts if not isinstance(part, Words)]
                return and_(self._words(words) if words else true(), *others)
            case Either(parts):
                return or_(*map(self.sql, parts))
            case Not(part):
                return ~self.sql(part)
            case Words(text):
                return self._words([text])
            case Log(text):
                return or_(*self.ways_to_have(text, analyze(text).cause))
            case Equals(Field.REPOSITORY | Field.OWNER as field, value):
                return self._is_here(field, value)
            case Equals(Field.ERROR, value) if re.fullmatch("[0-9a-f]{12,}", value):
                return has_fingerprint(self.repository, value)
            case Holds(fact):
                return _holds(fact)
            case Equals(field, value):
                return _equals(field, value)
            case Dated(name, start, end) | Counted(name, start, end):
                column = _RANGED[name]
                return and_(
                    column.is_not(None),
                    true() if start is None else column >= start,
                    true() if end is None else column < end,
                )
            case Version():
                return self._version(condition)
            case _:
                assert_never(condition)

    def ways_to_have(self, log: str, cause: Error | None) -> list[Test]:
        """How an issue can have the error in `log`, the surest way first."""
        words = self._in_places(
            func.plainto_tsquery(_LANGUAGE, func.search_words(cause.text if cause else log))
        )
        if self.places != frozenset(Place):
            # A cause is not stored with the place where it stood.
            return [words]
        verbatim = _analysis(cause_holds(one_line(log)))
        return [verbatim, has_fingerprint(self.repository, cause.fingerprint), words] if cause else [verbatim]

    def _is_here(self, field: Field, name: str) -> Test:
        here = self.repository.full_name
        if name.lower() != (self.repository.owner if field is Field.OWNER else here).lower():
            raise QueryError(f"This search covers only {here}, so {field}:{name} can find nothing.")
        return true()

    def _words(self, texts: list[str]) -> Test:
        """All of them in the issue's own text, or all in one comment."""
        texts = [text for text in texts if any(map(str.isalnum, text))]
        if not texts:
            return false()
        return self._in_places(phrases(texts, "&&"))

    def _in_places(self, query: ColumnElement[Any]) -> Test:
        if self.places == {Place.TITLE}:
            return exists().where(
                SearchText.document_id == Issue.id,
                SearchText.comment_id.is_(None),
                TITLE_WORDS.bool_op("@@")(query),
            )
        if self.places != frozenset(Place):
            # No function sets a query's weights, so they are written after each quoted word of its text.
            weights = "".join(_WEIGHTS[place] for place in self.places)
            query = cast(func.regexp_replace(cast(query, Text), "'[^']+'", rf"\&:{weights}", "g"), TSQUERY)
        return _text(query)

    def _version(self, wanted: Version) -> Test:
        environment = StoredAnalysis.environment
        if wanted.package is None:
            given = func.jsonb_each_text(environment).table_valued("value")
            return _analysis(exists().select_from(given).where(_is_version(given.c.value, wanted)))
        package = package_name(wanted.package)
        value = environment[package].astext
        if package == "os" and wanted.version == "linux":
            # Most reporters name their distribution.
            return _analysis(~value.regexp_match("^(macos|windows|freebsd|openbsd)", "i"))
        if package == own_package(self.repository):
            # An issue form's bare "Version" is the project's own.
            value = func.coalesce(value, environment["version"].astext)
        return _analysis(_is_version(value, wanted))


def _is_version(value: ColumnElement[str], wanted: Version) -> Test:
    """Only as many parts count as were asked for: 2.1.3 is `=2.1` and `<=2.1`, and 2.10 is neither."""
    if not wanted.version:
        return value.is_not(None)
    if wanted.operator == "=":
        starts = func.starts_with(func.lower(value), wanted.version)
        following = func.substr(value, len(wanted.version) + 1, 1)
        return and_(starts, ~following.regexp_match("[0-9]")) if wanted.version[-1].isdigit() else starts
    parts = [int(part) for part in wanted.version.split(".")]
    # Its leading digits and dots. A regular expression would take most of the search's time.
    digits = func.left(value, func.length(value) - func.length(func.ltrim(value, "0123456789.")))
    padded = func.nullif(func.rtrim(digits, "."), "").op("||")(".0" * len(parts))
    given = func.string_to_array(padded, ".", "", type_=ARRAY(Text))[1 : len(parts)]
    test: Test = _COMPARISONS[wanted.operator](cast(given, ARRAY(Numeric)), cast(parts, ARRAY(Numeric)))
    return test


def _holds(fact: Fact) -> Test:
    return {
        Fact.ISSUE: true(),
        Fact.OPEN: Issue.state == "open",
        Fact.LOCKED: Issue.locked.is_(True),
        Fact.DUPLICATE: IS_DUPLICATE,
        Fact.LABEL: func.cardinality(Issue.labels) > 0,
        Fact.ASSIGNEE: func.cardinality(Issue.assignees) > 0,
        Fact.MILESTONE: Issue.milestone.is_not(None),
        Fact.ERROR: _analysis(StoredAnalysis.fingerprint.is_not(None)),
        Fact.RESPONSE: exists().where(IS_RESPONSE),
    }[fact]


def _equals(field: Field, value: str) -> Test:
    lowered = func.lower(value)
    match field:
        case Field.LABEL | Field.ASSIGNEE:
            # Searching the joined names is several times quicker than unnesting each issue's array.
            names = func.array_to_string(Issue.labels if field is Field.LABEL else Issue.assignees, "\n")
            return func.strpos(func.lower(func.concat("\n", names, "\n")), func.lower(f"\n{value}\n")) > 0
        case Field.AUTHOR | Field.MILESTONE | Field.REASON:
            column = {Field.AUTHOR: Issue.author, Field.MILESTONE: Issue.milestone}.get(
                field, Issue.state_reason
            )
            return and_(column.is_not(None), func.lower(column) == lowered)
        case Field.COMMENTER:
            return exists().where(Comment.issue_id == Issue.id, func.lower(Comment.author) == lowered)
        case Field.TURN:
            return and_(Issue.state == "open", exists().where(Turn.issue_id == Issue.id, Turn.whose == value))
        case _:
            return _analysis(or_(StoredAnalysis.known.contains([value]), cause_says(value)))


def _analysis(test: Test) -> Test:
    return exists().where(
        StoredAnalysis.document_id == Issue.id, StoredAnalysis.repository_id == Issue.repository_id, test
    )


def _text(query: ColumnElement[Any]) -> Test:
    return exists().where(SearchText.document_id == Issue.id, SearchText.words.bool_op("@@")(query))
