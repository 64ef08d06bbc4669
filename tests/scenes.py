"""Fixtures that set the scene: a repository, an earlier failure, and a way to repeat it."""

import pytest

from tests import reports


@pytest.fixture
def repo(github):
    return github.repository("acme/widgets")


@pytest.fixture
def earlier(world, repo):
    """An issue with a missing header, from before the App was installed."""
    issue = repo.open_issue(
        "Cannot build the codec", reports.missing_header(home="/opt/ci"), by="first-reporter"
    )
    world.github.outbox.take("issues")
    world.advance(days=30)
    world.settle()
    return issue


@pytest.fixture
def repeat(world, repo, earlier):
    """Opens an issue with the same cause as `earlier`, and lets the bot work."""

    def open_repeat(extra="", title="pip install fails", **options):
        world.advance(minutes=1)
        issue = repo.open_issue(title, reports.missing_header() + extra, **options)
        world.settle()
        return issue

    return open_repeat
