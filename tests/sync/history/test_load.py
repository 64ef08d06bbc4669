import pytest
from sqlalchemy import select

from app.domain.errors import UserError
from app.domain.records import IssueRecord, Thread
from app.store.tables.mirror import Issue, Label, Repository
from app.sync.history.load import import_history


def thread(clock, number, title="It fails"):
    return Thread(IssueRecord(number, title, clock(), clock(), labels=("bug",)))


def test_a_failure_part_way_leaves_the_store_as_it_was(runtime, clock):
    import_history(runtime, "acme/widgets", [thread(clock, 1)])

    def failing():
        yield thread(clock, 1, "Changed")
        yield thread(clock, 2)
        raise UserError("line 3")

    for name in ("acme/widgets", "acme/gadgets"):
        with pytest.raises(UserError, match="line 3"):
            import_history(runtime, name, failing())
    with runtime.db.transaction() as session:
        assert session.scalars(select(Issue.title)).all() == ["It fails"]
        assert session.scalars(select(Label.name)).all() == ["bug"]
        assert session.scalars(select(Repository.full_name)).all() == ["acme/widgets"]


@pytest.mark.parametrize("name", ["widgets", "acme/widgets/issues", "acme/..", "acme/wid gets", "a/b\n"])
def test_a_bad_name_is_refused(runtime, name):
    with pytest.raises(UserError, match="OWNER/NAME"):
        import_history(runtime, name, [])
