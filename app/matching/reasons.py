"""Why two issues match, in a form that a person can check against both."""

from dataclasses import dataclass
from enum import StrEnum

import signatures
from app.matching.bags import Field, frame_id, part, terms_of
from app.matching.cleaning import own_title, read_lines
from app.matching.pool import Candidate
from app.matching.query import Query
from app.matching.terms import tokens

_SHOWN = 4
_LONGEST_TERM = 40


class ReasonKind(StrEnum):
    SAME_ERROR = "same_error"
    FRAMES = "frames"
    TERMS = "terms"
    WORDING = "wording"


@dataclass(frozen=True)
class Reason:
    kind: ReasonKind
    evidence: tuple[str, ...] = ()
    """The error; the calls, innermost first; the rare terms; or nothing. All of it is the reporter's text."""


class Explainer:
    """Reads the query's text once, for all its matches."""

    def __init__(self, query: Query) -> None:
        self._cause = query.analysis.cause
        # Rare is at most one issue in twenty, or no third issue in a young repository.
        rare = query.term_counts <= max(query.index_size / 20, 2)
        terms = terms_of(part(query.bag, Field.TEXT))
        idf = dict(zip(terms[rare].tolist(), query.idf[rare].tolist(), strict=True))
        self._title = set(terms_of(part(query.bag, Field.TITLE)).tolist())
        cause = self._cause.text if self._cause else ""
        lines = (line.text for line in read_lines(signatures.mask_secrets(query.body)))
        self._words: dict[int, tuple[str, float]] = {}
        for token in tokens("\n".join([signatures.mask_secrets(own_title(query.title)), cause, *lines])):
            term = token.terms[0]
            if term in idf and len(token.text) <= _LONGEST_TERM:
                self._words.setdefault(term, (token.text, idf[term] * (1.3 if token.is_name else 1)))

    def explain(self, candidate: Candidate) -> Reason:
        if frames := self._shared_frames(candidate):
            return Reason(ReasonKind.FRAMES, frames)
        if terms := self._shared_terms(candidate):
            return Reason(ReasonKind.TERMS, terms)
        return Reason(ReasonKind.WORDING)

    def _shared_frames(self, candidate: Candidate) -> tuple[str, ...]:
        """Only the innermost calls count: unrelated failures share the outer ones."""
        theirs = set(terms_of(part(candidate.bag, Field.FRAMES)).tolist())
        innermost = self._cause.frames[::-1][:3] if self._cause else ()
        if len(innermost) < 2 or any(frame_id(frame) not in theirs for frame in innermost):
            return ()
        return tuple(dict.fromkeys(frame.function or frame.file for frame in innermost))

    def _shared_terms(self, candidate: Candidate) -> tuple[str, ...]:
        title = set(terms_of(part(candidate.bag, Field.TITLE)).tolist())
        shared = self._words.keys() & terms_of(part(candidate.bag, Field.TEXT)).tolist()
        # A word that is rare by chance seldom reaches a title.
        weights = {t: self._words[t][1] * (1 + (t in self._title) + (t in title)) for t in sorted(shared)}
        shown: list[str] = []
        for term in sorted(weights, key=lambda term: -weights[term]):
            word = self._words[term][0]
            if not any(word.lower() in other.lower() or other.lower() in word.lower() for other in shown):
                shown.append(word)
        return tuple(shown[:_SHOWN])
