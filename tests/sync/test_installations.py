"""Repositories and installations that change with no webhook to say so."""

import pytest

from app.domain.modes import Mode
from app.runtime import Runtime
from app.store.repositories import find_repository
from tests.sync.mirrored import on_github, stored
from tests.world import World


def reconcile(world):
    world.github.outbox.take()
    world.advance(minutes=1)
    world.run("sync.reconcile")
    world.settle()


def test_installations_are_found_with_all_their_repositories(world, github):
    github.page_size = 2
    repos = [github.repository(name) for name in ("acme/a", "acme/b", "acme/c", "beta/a", "gamma/a")]
    repos[2].open_issue()
    reconcile(world)
    assert all(world.repository(repo).installed for repo in repos)
    assert stored(world, repos[2]) == on_github(repos[2])


def test_only_allowed_owners_are_adopted(github, settings, db, clock):
    world = World(
        Runtime(settings.model_copy(update={"allowed_owners": ("acme",)}), db, clock), github, clock
    )
    ours, strangers = github.repository("Acme/widgets"), github.repository("stranger/widgets")
    reconcile(world)
    assert world.repository(ours).installed and world.repository(strangers) is None
    assert not any(str(strangers.installation.id) in request.path for request in github.requests)


def test_renames_privacy_and_archiving_are_found(world, repo):
    id = world.repository(repo).id
    repo.rename("gadgets")
    repo.make_private()
    repo.archive()
    reconcile(world)
    repository = world.repository(repo)
    assert (repository.id, repository.private, repository.mode) == (id, True, Mode.PAUSED)


def test_a_transferred_repository_keeps_its_issues(world, github, repo):
    issue = repo.open_issue()
    other = github.repository("umbrella/first")
    world.settle()
    id = world.issue(issue).id
    repo.transfer("umbrella")
    reconcile(world)
    assert world.repository(repo).installed and world.issue(issue).id == id
    assert world.repository(repo).installation_id == world.repository(other).installation_id


@pytest.mark.parametrize("end", ["deleted", "deselected", "uninstalled", "transferred"])
def test_a_lost_repository_is_no_longer_read_and_a_late_webhook_does_not_revive_it(world, github, repo, end):
    repo.open_issue()
    late = github.outbox.take()
    ends = {"deleted": repo.delete, "deselected": repo.uninstall, "uninstalled": repo.installation.delete}
    ends.get(end, lambda: repo.transfer("elsewhere"))()
    reconcile(world)
    github.outbox.pending += late
    world.settle()

    github.requests.clear()
    world.advance(hours=2)
    world.run("sync.catch_up")
    world.settle()
    assert github.requests == []
    with world.db.transaction() as session:
        assert find_repository(session, "acme/widgets").removed_at is not None


def test_installing_again_reads_what_happened_meanwhile(world, repo):
    kept, deleted = repo.open_issue(), repo.open_issue()
    world.settle()
    repo.uninstall()
    reconcile(world)
    kept.comment("While we were away")
    deleted.delete()
    repo.install()
    reconcile(world)
    world.run("sync.catch_up")
    world.settle()
    assert stored(world, repo) == on_github(repo)


def test_a_suspension_stops_reading_and_its_end_catches_up(world, github, repo):
    deleted = repo.open_issue()
    world.settle()
    repo.installation.suspend()
    reconcile(world)
    repo.open_issue()
    deleted.delete()
    github.requests.clear()
    world.advance(minutes=10)
    world.run("sync.catch_up")
    world.settle()
    assert github.requests == []

    repo.installation.unsuspend()
    reconcile(world)
    assert stored(world, repo) == on_github(repo)


def test_missing_endpoints_remove_nothing(world, github, repo):
    repo.open_issue().comment("A reply")
    world.settle()
    github.faults.bare_server()
    reconcile(world)
    github.faults.missing("^/app/installations$")
    reconcile(world)
    world.advance(hours=2)
    world.run("sync.catch_up")
    world.run("sync.find_failed_deliveries")
    world.settle()
    assert world.repository(repo).installed and world.repository(repo).sync_error is None
    assert stored(world, repo) == on_github(repo)


def test_a_name_that_went_to_another_repository_mixes_nothing_up(world, github, repo):
    repo.open_issue("Ours")
    world.settle()
    id = world.repository(repo).id
    repo.rename("gadgets")
    world.advance(minutes=1)
    github.repository("acme/widgets", installed=False).open_issue("Theirs")
    github.outbox.take()
    world.run("sync.poll", repository_id=id)
    world.settle()
    assert stored(world, repo) == on_github(repo)
