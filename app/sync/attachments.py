"""Keeping the text of the logs that a live issue's reporter attached."""

import logging

from app.domain.text import storable
from app.github import attachments
from app.github.errors import GitHubError, Unavailable
from app.runtime import Runtime
from app.store.issues import lock_issue, reporters_replies
from app.store.tables.mirror import Issue
from signatures import decode, mask_secrets

log = logging.getLogger(__name__)

MAX_FILES = 3


def fetch_attachments(runtime: Runtime, issue_id: int, *, download: bool = True) -> None:
    """Drop the files that are no longer linked, and with `download` fetch the new ones.

    Never fails for a file's sake. One that is refused for good is kept as empty, and not fetched again.
    """
    web_url = runtime.settings.github_web_url
    with runtime.db.transaction() as session:
        issue = session.get(Issue, issue_id)
        if issue is None or issue.live_at is None:
            return
        replies = reporters_replies(session, issue)
        urls = attachments.attachment_urls("\n".join([issue.body, *replies]), web_url)[:MAX_FILES]
        known = issue.attachments or {}
    texts = {
        url: text
        for url in urls
        if (text := _fetch(url, web_url) if download and url not in known else known.get(url)) is not None
    }
    if texts == known:
        return
    with runtime.db.transaction() as session:
        if issue := lock_issue(session, issue_id):
            issue.attachments = texts or None
            issue.revision += 1


def _fetch(url: str, web_url: str) -> str | None:
    try:
        return mask_secrets(storable(decode(attachments.download(url, web_url))))
    except GitHubError as error:
        log.info("Going on without %s: %s", url, error)
        return None if isinstance(error, Unavailable) else ""
