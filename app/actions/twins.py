"""Comments of ours that the ledger does not know: a request given up for lost, or one after the last backup."""

from datetime import datetime

from sqlalchemy.orm import Session

from app.actions import ledger
from app.actions.marker import posted_by, triage_comments
from app.domain.actions import Action, Kind, Origin, State
from app.store.issues import comments_of
from app.store.tables.ledger import ActionRow
from app.store.tables.mirror import Issue


def forgotten_comment(session: Session, post: ActionRow, bot_login: str) -> int | None:
    """GitHub's id of a triage comment that no action accounts for, which `post` then takes over."""
    found = triage_comments(comments_of(session, post.issue_id), bot_login)
    actions = ledger.actions_of(session, post.issue_id) if found else []
    known = {action.comment_id for action in actions if action.id != post.id}
    return next((comment.github_id for comment in found if comment.github_id not in known), None)


def remove_twins(session: Session, issue: Issue, now: datetime) -> None:
    """The copy that the ledger knows stays, since later edits go to it."""
    posts = [
        a
        for a in ledger.actions_of(session, issue.id)
        if a.kind is Kind.POST_COMMENT and a.state is State.DONE
    ]
    comments = comments_of(session, issue.id) if posts else []
    for post in posts:
        kept = next((comment for comment in comments if comment.github_id == post.comment_id), None)
        copies = posted_by(post, comments, kept.author) if kept and kept.author else []
        removals = [
            Action(Kind.DELETE_COMMENT, f"twin:{c.github_id}", "It was posted twice.", comment_id=c.github_id)
            for c in copies
            if c is not kept
        ]
        ledger.record(session, issue, removals, Origin.REPAIR, now)
