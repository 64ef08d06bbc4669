"""The hidden marker that ends each of our comments. Its form is stored data: old comments keep theirs."""

from hashlib import sha256

from app.store.tables.ledger import ActionRow
from app.store.tables.mirror import Comment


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
