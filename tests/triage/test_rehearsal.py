from app.store.tables.ledger import DecisionKind
from app.triage import rehearsal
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
