"""Searches against one small repository, beside another that holds the same words."""

from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import signatures
from app.display.paging import Paging
from app.domain.records import Actor
from app.runtime import Runtime
from app.search import results as searching
from app.search.parser import parse
from app.search.qualifiers import NAMES
from app.search.query import QueryError, Sort
from app.settings import Settings
from tests import databases, reports
from tests.tracker import BOT, MAINTAINER, REPORTER, Tracker

NOW = datetime(2025, 6, 15, 12, tzinfo=UTC)
EVERY = {1, 2, 3, 4, 5, 6}


def fill(tracker):
    tracker.add(
        "Cannot build the codec",
        reports.missing_header(home="/opt/ci") + "\nPython version: 3.9.7\nwidgets version: 1.10.0",
        opened=200,
        closed=190,
        labels=("bug", "Help Wanted"),
        milestone="v2",
        upvotes=7,
        replies=[(1, MAINTAINER, "Install the development package."), (2, REPORTER, "That worked.")],
    )
    tracker.add(
        "Engine crashes at start",
        reports.missing_attribute() + "\nPython version: 3.12.1\nwidgets version: 1.2.0",
        opened=100,
        author=Actor("Second-Reporter"),
        labels=("bug",),
        assignees=("maintainer",),
        upvotes=2,
        replies=[(2000, MAINTAINER, "Could you share the traceback of a verbose run?")],
    )
    tracker.add(
        "pip install fails",
        reports.missing_header() + "\nPython version: 3.10.4\nPyTorch version: 2.1.0",
        opened=40,
        closed=39,
        state_reason="duplicate",
        replies=[(1, MAINTAINER, "Duplicate of #1")],
    )
    tracker.add(
        "Support proxies", "A cold start behind a proxy is slow with --no-cache.", opened=20, locked=True
    )
    tracker.add(
        "安装失败",
        "The start is cold. 100% of <std::vector> tests",
        opened=10,
        closed=5,
        state_reason="not_planned",
        labels=("question",),
        author=Actor(None),
    )
    tracker.add(
        "Documentation typo", "Mentions the codec.", opened=0.25, replies=[(1, BOT, "Welcome, zebra")]
    )
    return tracker.store()


@pytest.fixture(scope="module")
def widgets(migrated_db, tmp_path_factory):
    databases.empty(migrated_db)
    folder = tmp_path_factory.mktemp("search")
    runtime = Runtime(Settings(data_dir=folder, model_dir=folder), migrated_db, lambda: NOW)
    fill(Tracker(runtime, "acme/other"))
    return fill(Tracker(runtime))


def read(tracker, text):
    return searching.read_query(tracker.runtime, tracker.repository, text)


def search(tracker, text, page=1, per_page=25):
    return searching.search(tracker.runtime, tracker.repository, read(tracker, text), Paging(page, per_page))


def numbers(tracker, text, **paging):
    results = search(tracker, text, **paging)
    assert all(issue.repository == "acme/widgets" for issue in results.items)
    return [issue.number for issue in results.items]


@pytest.mark.parametrize(
    ("term", "wanted"),
    [
        ("codec", {1, 3, 6}),
        ("CRASHING", {2}),
        ("zstd.h", {1, 3}),
        ("shapes.models", {2}),
        ('"cold start"', {4}),
        ('"no such file"', {1, 3}),
        ("std::vector", {5}),
        ("失败", {5}),
        ("development", {1}),
        ("zebra", set()),
        ("%", set()),
        ("#4", {4}),
        ("is:open", {2, 4, 6}),
        ("state:closed", {1, 3, 5}),
        ("is:issue", EVERY),
        ("type:issue", EVERY),
        ("is:duplicate", {3}),
        ("is:locked", {4}),
        ("reason:not-planned", {5}),
        ("reason:completed", {1}),
        ("label:bug", {1, 2}),
        ('label:"help wanted"', {1}),
        ("label:bug,question", {1, 2, 5}),
        ("label:b%", set()),
        ("no:label", {3, 4, 6}),
        ("no:assignee", EVERY - {2}),
        ("has:milestone", {1}),
        ("has:error", {1, 2, 3}),
        ("no:response", {4, 5, 6}),
        ("author:second-reporter", {2}),
        ("assignee:@maintainer", {2}),
        ("commenter:maintainer", {1, 2, 3}),
        ("commenter:app/helper", {6}),
        ("milestone:V2", {1}),
        ("created:2024", {1}),
        ("created:2025-05..2025-05", {3, 4}),
        ("created:>@today-30d", {4, 5, 6}),
        ("created:@today", {6}),
        ("updated:>=2025-05-29", {2, 5, 6}),
        ("closed:<2025-06", {1, 3}),
        ("comments:0", {4, 5}),
        ("comments:>1", {1}),
        ("reactions:2..7", {1, 2}),
        ("error:attributeerror", {2}),
        ('error:"no such file"', {1, 3}),
        ("error:ninja", set()),
        ("turn:reporter", {2}),
        ("turn:maintainers", {4, 6}),
        ("version:python=3.1", set()),
        ("version:python=3.10", {3}),
        ("version:python>=3.10", {2, 3}),
        ("version:python<=3.9", {1}),
        ("version:widgets>1.2", {1}),
        ("version:widgets>=1.2.0.1", {1}),
        ("version:PyTorch=2.1", {3}),
        ("version:widgets", {1, 2}),
        ("version:3.12", {2}),
    ],
)
def test_a_term_finds_its_issues_and_its_negation_all_the_others(widgets, term, wanted):
    assert set(numbers(widgets, term)) == wanted
    assert set(numbers(widgets, f"-{term}")) == EVERY - wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("", EVERY),
        ("cold start", {4, 5}),
        ("--no-cache", {4}),
        ("repo:Acme/widgets is:open", {2, 4, 6}),
        ("(label:bug)", {1, 2}),
        ("4", {4, 3}),
        ("100", {5}),
        ("codec is:closed -is:duplicate", {1}),
        ("codec in:title", {1}),
        ("codec in:body", {1, 3, 6}),
        ("traceback in:comments", {2}),
        ("verbose in:title,body", set()),
        ("label:question OR is:locked", {4, 5}),
        ("is:open AND (label:bug OR proxy)", {2, 4}),
        ("NOT (codec OR is:closed)", {2, 4}),
        ("'; DROP TABLE issues; --", set()),
    ],
)
def test_terms_combine(widgets, text, wanted):
    assert set(numbers(widgets, text)) == wanted
    assert search(widgets, text).total == len(wanted)


def test_an_error_is_found_by_its_fingerprint(widgets):
    assert numbers(widgets, f"error:{signatures.analyze(reports.missing_header()).fingerprint}") == [3, 1]


ORDERS = {
    Sort.RELEVANCE: [6, 5, 4, 3, 2, 1],
    Sort.NEWEST: [6, 5, 4, 3, 2, 1],
    Sort.OLDEST: [1, 2, 3, 4, 5, 6],
    Sort.UPDATED: [6, 5, 2, 4, 3, 1],
    Sort.UNTOUCHED: [1, 3, 4, 2, 5, 6],
    Sort.MOST_COMMENTS: [1, 6, 3, 2, 5, 4],
    Sort.FEWEST_COMMENTS: [5, 4, 6, 3, 2, 1],
    Sort.MOST_UPVOTES: [1, 2, 6, 5, 4, 3],
    Sort.FEWEST_UPVOTES: [6, 5, 4, 3, 2, 1],
}


@pytest.mark.parametrize("sort", Sort)
def test_pages_follow_each_other_in_every_order(widgets, sort):
    pages = [numbers(widgets, f"sort:{sort}", page=page, per_page=4) for page in (1, 2, 3)]
    assert pages == [ORDERS[sort][:4], ORDERS[sort][4:], []]


def test_a_word_in_the_title_ranks_first_unless_an_order_is_given(widgets):
    assert numbers(widgets, "codec")[0] == 1
    assert numbers(widgets, "codec sort:created") == [6, 3, 1]


def test_past_the_window_the_count_is_a_floor_and_paging_loses_nothing(widgets):
    many, size = Tracker(widgets.runtime, "acme/many"), searching.WINDOW + 20
    for number in range(size):
        many.add("Slow" if number % 2 else "Other", "It is slow on 3.12.", opened=size - number)
    many.store(derive=False)
    pages = [search(many, "slow", page, per_page=400) for page in (1, 2, 3)]
    assert [(page.total, page.total_is_exact) for page in pages] == [
        (1000, False),
        (1000, False),
        (size, True),
    ]
    assert sorted(issue.number for page in pages for issue in page.items) == list(range(1, size + 1))
    assert {issue.title for issue in pages[0].items} == {"Slow"}
    by_number = [each.number for page in (1, 2, 3) for each in search(many, "12", page, 400).items]
    assert by_number[0] == 12 and sorted(by_number) == list(range(1, size + 1))


def test_more_words_than_postgres_can_take_are_refused_by_name(widgets):
    log = "\n".join(f"w{number:x}" for number in range(16_000))
    with pytest.raises(QueryError, match="too many words"):
        search(widgets, f"in:title {log}")


def test_a_pasted_log_finds_its_cause_whatever_its_paths(widgets):
    log = reports.missing_header(home="/Users/someone")
    results = search(widgets, log)
    assert [issue.number for issue in results.items] == [3, 1]
    assert results.pasted.found_error and "zstd.h" in results.pasted.cause
    assert numbers(widgets, f"{log} label:bug") == [1]


def test_a_log_that_nobody_reported_gives_the_closest_issues_and_says_so(widgets):
    results = search(widgets, reports.missing_attribute(name="nitro"))
    assert not results.pasted.found_error and results.items[0].number == 2


def test_the_export_holds_every_result_in_order(widgets):
    exported = searching.export(widgets.runtime, widgets.repository, parse("is:open sort:created-asc", NOW))
    assert [issue.number for issue in exported] == [2, 4, 6]


def test_a_bare_number_leads_with_that_issue_and_another_repository_is_refused(widgets):
    assert numbers(widgets, "4")[0] == 4
    with pytest.raises(QueryError, match="only acme/widgets"):
        search(widgets, "repo:acme/other")


FETCH = "error: failed to fetch"
CAUSES = (
    "error: Failed to parse version: found `t`, which is not part of a valid version:",
    "/usr/bin/ld: cannot find -lzstd",
    "error: Failed to clear cache at: uv\n  Caused by: IO error for operation on "
    + "/build/temp.macosx-arm64" * 60,
)


@pytest.fixture(scope="module")
def errors(widgets):
    tracker = Tracker(widgets.runtime, "acme/errors")
    tracker.add("In Docker", f"{FETCH}\n\nOS: Darwin 24.5.0 arm64", closed=0, labels=("bug",))
    tracker.add("Behind a proxy", f"{FETCH}\n\nOS: macOS 15.5", closed=0, labels=("question",))
    tracker.add(FETCH, "It says so.\n\nOS: Ubuntu 24.04")
    tracker.add("Another thing", "OS: Windows11", labels=("question",))
    for name in ("torch", "yaml"):
        tracker.add(body=f"ModuleNotFoundError: No module named '{name}'")
    for cause in CAUSES:
        tracker.add(body=f"```\n{cause}\n```")
    return tracker.store()


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (FETCH, {1, 2, 3}),
        (f"{FETCH} in:title", {3}),
        (f'{FETCH} "proxy behind"', set()),
        (f'{FETCH} "behind a proxy"', {2}),
        (f"{FETCH} is:closed -docker", {2}),
        (f"{FETCH} label:bug OR label:question", {1, 2}),
        (f"{FETCH} OR another", {1, 2, 3, 4}),
        ("ModuleNotFoundError: No module named -torch", {6}),
        ("error: nobody has this in:title", set()),
        ("version:os=macos", {1, 2}),
        ("version:os=linux", {3}),
        ("version:os=windows", {4}),
    ],
)
def test_operators_hold_beside_an_error_in_the_results_and_in_the_export(errors, text, wanted):
    found = [issue.number for issue in search(errors, text).items]
    exported = searching.export(errors.runtime, errors.repository, read(errors, text))
    assert set(found) == wanted and [issue.number for issue in exported] == found


@pytest.mark.parametrize("number", [7, 8, 9])
def test_a_cause_as_the_dashboard_shows_it_finds_its_issue(errors, number):
    cause = search(errors, f"#{number}").items[0].cause
    for text in (cause, f"is:open {cause} -docker"):
        results = search(errors, text)
        assert [issue.number for issue in results.items] == [number] and results.pasted.found_error


def test_a_paste_of_little_but_masks_is_no_stored_cause(errors):
    assert not search(errors, "[masked]" * 12_000 + "\nfailed").pasted.found_error


PIECES = [*(f"{name}:" for name in sorted(NAMES)), *'-"\\(),*\0\n\ud800', " ", " ", " OR ", " NOT ", " AND "]
VALUES = [
    "open",
    "codec",
    "title",
    "2025-01",
    "..",
    ">",
    "<=",
    "@today-9999y",
    "9" * 20,
    "3.1",
    "python=",
    "'",
    "é",
    "&!",
]


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(PIECES) | st.sampled_from(VALUES) | st.text(max_size=3), max_size=8).map("".join)
)
def test_any_text_gives_results_or_a_query_error(widgets, text):
    with suppress(QueryError):
        assert set(numbers(widgets, text)) <= EVERY
