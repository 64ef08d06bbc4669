import pytest

from app.store.tables.ledger import DecisionKind
from app.triage import rehearsal
from app.triage.feedback import reject_link
from tests import reports


def test_history_is_rehearsed_from_what_came_before_each_issue_and_nothing_is_written(world, github):
    repo = github.repository("acme/old", installed=False)

    def add(title, body):
        world.advance(hours=1)
        return repo.open_issue(title, body)

    first, old_open, old_closed = (add("Build fails", reports.missing_header()) for _ in range(3))
    old_closed.close()
    for number in range(rehearsal.LATEST - 1):
        add(f"Wish {number}", "")
    latest = add("It will not compile", reports.missing_header())
    world.advance(days=1)
    first.close("not_planned")
    repo.install()
    world.settle()

    assert world.decision(latest).kind is DecisionKind.REHEARSAL
    assert f"/issues/{first.number})" in world.decision(latest).comment
    assert "not planned" not in world.decision(latest).comment
    assert world.decision(old_open).kind is DecisionKind.BACKLOG
    assert f"/issues/{latest.number})" not in world.decision(old_open).comment
    assert world.decision(old_closed) is None
    assert (world.actions(), github.writes) == ([], [])


@pytest.fixture
def rehearsed(world, github):
    """The later of two past reports of one error, and the earlier."""
    repo = github.repository("acme/old", installed=False)
    first = repo.open_issue("Build fails", reports.missing_header())
    world.advance(hours=1)
    second = repo.open_issue("It will not compile", reports.missing_header())
    world.advance(days=1)
    repo.install()
    world.settle()
    assert world.decision(second).comment
    return second, first


def test_a_change_of_config_shows_in_the_rehearsal(world, rehearsed):
    issue, _ = rehearsed
    issue.repo.configure("{similar: {max_links: 0}, signatures: {packs: [node]}}")
    world.settle()
    assert world.decision(issue).comment is None


def test_a_rejected_link_leaves_the_rehearsal(world, rehearsed):
    issue, first = rehearsed
    with world.db.transaction() as session:
        reject_link(session, world.issue(issue), world.issue(first).id, "maintainer", world.clock())
    world.settle()
    assert f"/issues/{first.number})" not in (world.decision(issue).comment or "")
    assert "possible-duplicate" not in world.decision(issue).labels
