"""Turn a pool into the ranker's table: one row for each chain of duplicates, named by its root.

Any member of a chain can speak for it, so likeness is that of its closest member. No feature names a word or
a label, and most are relative to the pool, so that the weights carry over to other repositories.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from app.matching.bags import Field, part
from app.matching.pool import Candidate, Pool
from app.matching.similarity import by_meaning, by_terms
from app.matching.vectors import Floats

_NEAREST = 20
# The cosine of the embeddings of two unrelated issues in one repository.
_UNRELATED = 0.25


@dataclass(frozen=True)
class Chain:
    root: Candidate
    members: tuple[Candidate, ...]
    """Those in the pool, the root included, most like the query first."""


@dataclass(frozen=True)
class Table:
    chains: list[Chain]
    columns: dict[str, Floats]
    has_meaning: bool


def tabulate(pool: Pool) -> Table:
    """The pool must not be empty."""
    measures, meaning = by_terms(pool), by_meaning(pool)
    likeness = _likeness(measures, meaning)
    measures |= (meaning or {}) | {"likeness": likeness}
    by_root = defaultdict(list)
    for index in np.argsort(-likeness, kind="stable").tolist():
        by_root[pool.candidates[index].root].append(index)
    by_number = {candidate.number: candidate for candidate in pool.candidates}
    chains = [Chain(by_number[root], tuple(pool.candidates[k] for k in ks)) for root, ks in by_root.items()]

    order = [index for members in by_root.values() for index in members]
    starts = np.cumsum([0, *map(len, by_root.values())][:-1])
    values = np.maximum.reduceat(np.column_stack(list(measures.values()))[order], starts)
    # A young repository has too few issues to compare with, so unrelated ones are imagined.
    unrelated = np.minimum(
        values.min(axis=0), [_UNRELATED if name in (meaning or ()) else 0 for name in measures]
    )
    padding = np.tile(unrelated, (max(_NEAREST - len(values), 0), 1))
    ranked = -np.sort(-np.vstack([values, padding]), axis=0)
    # The best is compared with the runner-up, which shows how far it stands out.
    gaps = values - np.where(values == ranked[0], ranked[1], ranked[0])
    lifts = values - ranked[:_NEAREST].mean(axis=0)
    columns: dict[str, Floats] = {}
    for k, name in enumerate(measures):
        columns |= {name: values[:, k], f"{name}_gap": gaps[:, k], f"{name}_lift": lifts[:, k]}
    columns |= _standing(pool, chains) | _citations(pool, chains, likeness) | _about_query(pool, len(chains))
    return Table(chains, columns, meaning is not None)


def _likeness(measures: dict[str, Floats], meaning: dict[str, Floats] | None) -> Floats:
    """A plain blend, which orders a chain's members and weighs citations."""
    blend = {"text": 0.7, "prose": 0.3, "title": 0.15, "pairs": 0.3, "error_words": 0.2, "title_in_text": 0.2}
    terms: Floats = np.sum([np.nan_to_num(measures[name]) * share for name, share in blend.items()], axis=0)
    return terms + meaning["meaning"] if meaning else terms


def _standing(pool: Pool, chains: Sequence[Chain]) -> dict[str, Floats]:
    """Each chain as it stands at this moment."""
    query, cause = pool.query, pool.query.analysis.cause

    def days(since: datetime | None) -> float:
        return math.nan if since is None else max((pool.now - since).total_seconds() / 86_400, 0)

    rows = []
    for chain in chains:
        root, members = chain.root, chain.members
        activity = [t for m in members for t in (m.created_at, m.last_comment_at, m.last_mentioned_at) if t]
        rows.append(
            {
                "age": days(root.created_at),
                "newest_member_age": days(max(member.created_at for member in members)),
                "is_open": root.is_open,
                "closed_for": days(root.closed_at),
                "was_open_for": days(root.created_at) - days(root.closed_at),
                "comment_count": root.comments,
                "people": root.people,
                "last_comment": days(root.last_comment_at),
                "last_activity": days(max(activity)),
                "mentioned": root.mentioned,
                "last_mentioned": days(root.last_mentioned_at),
                "mentions_made": len(root.mentions),
                "duplicates": root.duplicates,
                "members": len(members),
                "size": len(root.bag),
                "same_author": query.author is not None and any(m.author == query.author for m in members),
                "cited_by_query": any(member.number in query.mentions for member in members),
                "shares_citation": bool(query.mentions)
                and any(number in query.mentions for member in members for number in member.mentions),
                "has_cause": members[0].fingerprint is not None,
                "has_distinctive_cause": members[0].distinctive,
                "same_cause": cause is not None and any(m.fingerprint == cause.fingerprint for m in members),
            }
        )
    columns = dict(zip(rows[0], np.array([list(row.values()) for row in rows], dtype=float).T, strict=True))
    columns["same_cause_chains"] = np.full(len(chains), columns["same_cause"].sum())
    columns["age_rank"] = np.argsort(np.argsort(columns["age"], kind="stable")) / len(chains)
    # Chains come in order of likeness.
    columns["rank"] = np.arange(len(chains), dtype=float)
    columns["open_rank"] = np.cumsum(columns["is_open"]) - columns["is_open"]
    return columns


def _citations(pool: Pool, chains: Sequence[Chain], likeness: Floats) -> dict[str, Floats]:
    """Where people sent the earlier issues that resemble this one."""
    row_of = {member.number: k for k, chain in enumerate(chains) for member in chain.members}
    closeness = np.exp((likeness - likeness.max()) / 0.15).tolist()
    cited, closest, citing = np.zeros(len(chains)), np.zeros(len(chains)), np.zeros(len(chains))
    nearness = np.zeros(len(chains))
    for candidate, weight in zip(pool.candidates, closeness, strict=True):
        nearness[row_of[candidate.number]] += weight
    for candidate, weight in zip(pool.candidates, closeness, strict=True):
        own = row_of[candidate.number]
        for row in {row_of[number] for number in candidate.mentions if number in row_of} - {own}:
            cited[row] += weight / math.sqrt(len(candidate.mentions))
            closest[row] = max(closest[row], weight)
            citing[own] = max(citing[own], nearness[row])
    return {
        "cited_by_near": cited / sum(closeness),
        "cited_by_nearest": closest,
        "cites_near": citing,
        "share_of_near": nearness / sum(closeness),
    }


def _about_query(pool: Pool, rows: int) -> dict[str, Floats]:
    query, cause = pool.query, pool.query.analysis.cause
    values = {
        "query_terms": len(query.idf),
        "query_title_terms": len(part(query.bag, Field.TITLE)),
        "query_cause": 0 if cause is None else 1 + cause.distinctive,
        "query_citations": len(query.mentions),
        "earlier_by_author": pool.earlier_by_author if query.author else math.nan,
    }
    return {name: np.full(rows, value, dtype=float) for name, value in values.items()}
