from datetime import UTC, datetime

import pytest

from app.domain.records import Actor, Role
from app.github import payloads

BARE = {
    "id": 2**40,
    "number": 7,
    "title": "T",
    "created_at": "2024-01-02T03:04:05Z",
    "updated_at": 1704164645,
}


def test_what_is_absent_is_not_empty():
    record = payloads.issue_record(BARE)
    assert (record.labels, record.state, record.locked, record.assignees, record.upvotes) == (None,) * 5
    assert record.created_at == record.updated_at == datetime(2024, 1, 2, 3, 4, 5, tzinfo=UTC)
    assert payloads.issue_record({**BARE, "labels": []}).labels == ()


def test_nulls_and_text_that_postgres_cannot_store():
    odd = {"title": "a\0b\ud800", "body": None, "user": None, "labels": [None, "x", {"name": "y\0"}]}
    record = payloads.issue_record({**BARE, **odd})
    assert (record.title, record.body, record.author, record.labels) == ("ab\ufffd", "", Actor(), ("x", "y"))


def test_ghost_is_nobody_and_bots_are_known():
    assert payloads.actor({"login": "ghost", "type": "User"}).login is None
    assert payloads.actor({"login": "Copilot", "type": "Bot"}).is_bot
    assert payloads.actor({"login": "helper[bot]"}).is_bot


@pytest.mark.parametrize(
    "wrong",
    [
        {"number": "7"},
        {"number": 2**63},
        {"title": None},
        {"created_at": "yesterday"},
        {"labels": 3},
        {"user": "reporter"},
        {"locked": "no"},
        {"comments": []},
        {"reactions": {"+1": "many"}},
    ],
)
def test_a_malformed_issue_is_named(wrong):
    with pytest.raises(payloads.MalformedPayload, match="The issue is malformed"):
        payloads.issue_record({**BARE, **wrong})


def test_a_missing_field_is_named():
    with pytest.raises(payloads.MalformedPayload, match="The repository lacks the field 'full_name'"):
        payloads.repository_record({"id": 1})


def test_older_names_for_roles():
    assert payloads.role({"permission": "push"}) is Role.WRITE
    assert payloads.role({"permission": "none", "role_name": ""}) is Role.NONE
