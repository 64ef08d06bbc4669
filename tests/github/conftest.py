import pytest

from app.domain.credentials import AppCredentials
from app.github.app import GitHubApp
from app.settings import Settings


@pytest.fixture
def settings(github):
    """Nothing here needs a database."""
    return Settings(**github.settings)


@pytest.fixture
def app(github, settings, clock):
    return GitHubApp(AppCredentials(str(github.app_id), github.private_key), settings, clock)


@pytest.fixture
def repo(github):
    return github.repository()


@pytest.fixture
def client(app, repo):
    return app.client(repo.installation.id)
