from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.sync.history.dates import parse_moment


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-14T09:30:00Z",
        "2024-03-14t09:30:00z",
        " 2024-03-14 09:30 ",
        "2024-03-14T09:30:00.000+0000",
        "2024-03-14T15:00:00+05:30",
        "2024-03-14T10:30:00+01:00[Europe/Paris]",
        "2024-03-14 09:30:00 UTC",
        "2024-03-14 01:30:00 -0800",
        "2024-03-14 01:30:00 -0800 PST",
        "2024/03/14 9:30 AM",
        "20240314T093000Z",
        "14/03/2024 09:30",
        "3/14/2024 9:30:00 AM",
        "14.03.2024 09:30",
        "14 March 2024 09:30",
        "14-Mar-2024 09:30",
        "March 14th, 2024 at 9:30am",
        "Thu, 14 Mar 2024 09:30:00 GMT",
        "Thu Mar 14 2024 11:30:00 GMT+0200 (Eastern European Standard Time)",
        "1710408600",
        "1710408600000",
    ],
)
def test_spellings_of_one_moment(text):
    assert parse_moment(text) == datetime(2024, 3, 14, 9, 30, tzinfo=UTC)


def test_a_year_in_front_is_followed_by_the_month():
    assert parse_moment("2024/3/4") == datetime(2024, 3, 4, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("03/04/2024", "day first or month first"),
        ("3.4.2024 09:30", "day first or month first"),
        ("14/03/24", "no four-digit year"),
        ("14/03/24 09:30 -0800", "no four-digit year"),
        ("March 2024", "lacks its year, month or day"),
        ("09:30", "lacks its year, month or day"),
        ("2024-03-14 09:30 CST", "the zone CST"),
        ("2024-02-30", "not a date"),
        ("2024-14-03", "not a date"),
        ("45365", "not a date"),
        ("yesterday", "not a date"),
        ("0024-03-14", "in the year 24"),
        ("9999-12-31T23:59:59-12:00", "not a date"),
    ],
)
def test_what_is_unclear_is_refused(text, reason):
    with pytest.raises(ValueError, match=reason):
        parse_moment(text)


PIECES = ["2024", "03", "14", "9" * 20, "-", "/", ":", "T", "Z", " ", "+", ".", "Mar", "pm", "UTC", "e9", "²"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_read_or_refused_with_advice(text):
    try:
        moment = parse_moment(text)
    except ValueError as error:
        assert "write it like" in str(error)
    else:
        assert moment.tzinfo is UTC
