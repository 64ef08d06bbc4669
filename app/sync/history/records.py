"""Makes threads of records in the shapes of GitHub's REST API, its GraphQL API and `gh issue list`.

GitHub's ids are left out on purpose: the same file may be imported under two names.
"""

import re
from collections.abc import Iterator

from app.domain.records import Actor, CommentRecord, IssueRecord, Thread
from app.sync.history.fields import BadField, Fields

# GraphQL, and so `gh`, gives a comment's author with neither a type nor the "[bot]" ending.
_COMMON_BOTS = frozenset({"github-actions", "dependabot", "stale", "renovate", "mergify", "codecov"})
_LONGEST_NAME = 255
_PULL_REQUEST_URL = re.compile(r"/pull/\d+$")
# What search results and GraphQL answers put around a page of issues.
_ENVELOPES = ("data", "repository", "search")
_PAGES = ("items", "issues", "nodes")


def issues_in(record: Fields) -> Iterator[Fields]:
    """The record itself, or the issues of the page that it is. Pull requests are passed over."""
    if record.get("number") is None and record.get("title") is None:
        yield from _unwrap(record)
    elif not _is_pull_request(record):
        yield record


def _unwrap(record: Fields) -> Iterator[Fields]:
    if record.get("message") and record.get("documentation_url"):
        raise BadField(f"this is an error from GitHub, not an issue: {record.text('message')[:200]!r}")
    if name := next((name for name in _ENVELOPES if isinstance(record.get(name), dict)), None):
        inside = [record.child(name)]
    elif name := next((name for name in _PAGES if record.get(name) is not None), None):
        inside = record.children(name) or []
    else:
        raise record.bad("number", "missing")
    for child in inside:
        yield from issues_in(child)


def _is_pull_request(record: Fields) -> bool:
    return bool(
        record.get("pull_request") not in (None, False, "")
        or record.get("__typename") == "PullRequest"
        or _PULL_REQUEST_URL.search(record.text("html_url") or record.text("url"))
    )


def thread_of(record: Fields) -> Thread:
    number = record.count("number")
    if not number:
        raise record.bad("number", "missing" if number is None else "must be 1 or more")
    record.required("title")
    created_at, closed_at = record.required_moment("created_at"), record.moment("closed_at")
    state = record.keyword("state") or ("closed" if closed_at or record.flag("closed") else None)
    if state not in ("open", "closed", None):
        raise record.unexpected("state", '"open" or "closed"', record.get("state"))
    comments, comment_count = _comments(record)
    known_times = [created_at, closed_at or created_at, *(comment.created_at for comment in comments)]
    issue = IssueRecord(
        number=number,
        title=record.text("title"),
        body=record.text("body"),
        author=_author(record),
        created_at=created_at,
        updated_at=record.moment("updated_at") or max(known_times),
        state=state,
        state_reason=record.keyword("state_reason") or None,
        closed_at=closed_at if state == "closed" else None,
        labels=_names(record, "labels", "name"),
        assignees=_names(record, "assignees", "login"),
        milestone=record.child("milestone", shorthand="title").text("title") or None,
        issue_type=_issue_type(record),
        locked=record.flag("locked"),
        upvotes=_upvotes(record),
        comment_count=comment_count,
    )
    return Thread(issue, comments)


def _comments(record: Fields) -> tuple[tuple[CommentRecord, ...], int | None]:
    """The REST API gives only how many there are."""
    value = record.get("comments")
    if isinstance(value, int | float) or (isinstance(value, str) and value.isdecimal()):
        return (), record.count("comments")
    if isinstance(value, dict) and value.keys() == {"totalCount"}:
        return (), record.child("comments").count("total_count")
    listed = record.children("comments")
    if listed is None:
        return (), None
    return tuple(sorted(map(_comment, listed), key=lambda comment: comment.created_at)), len(listed)


def _comment(record: Fields) -> CommentRecord:
    created_at = record.required_moment("created_at")
    return CommentRecord(
        body=record.text("body"),
        created_at=created_at,
        updated_at=record.moment("updated_at") or created_at,
        author=_author(record),
    )


def _author(record: Fields) -> Actor:
    user = record.child("user" if record.get("user") is not None else "author", shorthand="login")
    login = user.text("login").strip()
    is_bot = bool(
        user.flag("is_bot")
        or "bot" in (user.keyword("type"), user.keyword("__typename"))
        or login.startswith("app/")
        or login.endswith("[bot]")
        or (login in _COMMON_BOTS and user.get("type") is None)
    )
    if is_bot and login:
        login = login.removeprefix("app/").removesuffix("[bot]") + "[bot]"
    return Actor(
        login=None if login in ("", "ghost") else login,
        is_bot=is_bot,
        association=record.keyword("author_association").upper() or "NONE",
    )


def _names(record: Fields, field: str, key: str) -> tuple[str, ...] | None:
    items = record.children(field, shorthand=key)
    if items is None:
        return None
    for item in items:
        item.required(key)
        if len(item.text(key)) > _LONGEST_NAME:
            raise item.bad(key, f"longer than {_LONGEST_NAME} characters")
    return tuple(dict.fromkeys(name for item in items if (name := item.text(key).strip())))


def _issue_type(record: Fields) -> str | None:
    field = "issue_type" if record.get("issue_type") is not None else "type"
    return record.child(field, shorthand="name").text("name") or None


def _upvotes(record: Fields) -> int | None:
    groups = record.children("reaction_groups")
    if groups is None:
        return record.child("reactions").count("+1") if isinstance(record.get("reactions"), dict) else None
    thumbs = (group for group in groups if group.keyword("content") == "thumbs_up")
    return sum(group.child("users").count("total_count") or 0 for group in thumbs)
