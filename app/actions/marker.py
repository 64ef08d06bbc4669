"""The hidden marker that ends each of our comments. Its form is stored data: old comments keep theirs."""

import re
from hashlib import sha256

from app.store.tables.ledger import ActionRow
from app.store.tables.mirror import Comment

_OF_TRIAGE = re.compile(r"<!-- samecause:triage:[0-9a-f]+ -->\s*\Z")


def marker(post: ActionRow) -> str:
    return f"<!-- samecause:{post.origin}:{sha256(post.occasion.encode()).hexdigest()[:16]} -->"


def with_marker(body: str, post: ActionRow) -> str:
    return f"{body}\n\n{marker(post)}"


def posted_by(post: ActionRow, comments: list[Comment], bot_login: str) -> list[Comment]:
    """The comments that `post` made. Anyone can copy a marker, so the author must be us."""
    return [
        comment
        for comment in comments
        if (comment.author or "").lower() == bot_login.lower()
        and comment.body.rstrip().endswith(marker(post))
    ]


def triage_comments(comments: list[Comment], bot_login: str) -> list[Comment]:
    """Ours, whichever action made them."""
    return [
        c for c in comments if (c.author or "").lower() == bot_login.lower() and _OF_TRIAGE.search(c.body)
    ]
