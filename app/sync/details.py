"""Storing what only GraphQL says about issues."""

from sqlalchemy.orm import Session

from app.domain.records import LinkSource
from app.github.details import DuplicateMark, IssueDetails
from app.store.issues import find_issue
from app.store.tables.mirror import DuplicateLink, Issue
from app.sync.duplicates import link_duplicate, unlink_duplicate


def store_details(session: Session, issue: Issue, details: IssueDetails) -> set[int]:
    """Returns the ids of the issues that this changed. A mark on an original changes its duplicate."""
    before = _stored(issue)
    issue.pinned = details.pinned
    if details.linked_pull_request is not None:
        issue.linked_pull_request = details.linked_pull_request
    if issue.state == "closed":
        issue.fixed_by_pull = details.fixed_by_pull
        issue.fixed_by_commit = details.fixed_by_commit
    changed = {issue.id} if _stored(issue) != before else set()
    for number in dict.fromkeys(mark.duplicate for mark in details.marks):
        duplicate = find_issue(session, issue.repository_id, number)
        if duplicate and _apply(
            session, duplicate, [mark for mark in details.marks if mark.duplicate == number]
        ):
            changed.add(duplicate.id)
    return changed


def _stored(issue: Issue) -> tuple[object, ...]:
    return issue.pinned, issue.linked_pull_request, issue.fixed_by_pull, issue.fixed_by_commit


def _apply(session: Session, duplicate: Issue, marks: list[DuplicateMark]) -> bool:
    link = session.get(DuplicateLink, duplicate.id, populate_existing=True)
    original = link.original_number if link else None
    standing = [mark for mark in marks if not mark.withdrawn]
    # Reopening an issue says that it was no duplicate, although the mark stays on its timeline.
    if standing and duplicate.state_reason != "reopened":
        mark = standing[-1]
        if link and (
            original == mark.original or (link.source is not LinkSource.COMMENT and link.known_at > mark.at)
        ):
            return False
        link_duplicate(session, duplicate, mark.original, LinkSource.GITHUB, mark.at)
        return True
    if link and any(
        mark.withdrawn and mark.original == original and mark.at >= link.known_at for mark in marks
    ):
        unlink_duplicate(session, duplicate, *LinkSource)
        return True
    return False
