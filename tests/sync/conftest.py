import pytest


@pytest.fixture
def repo(github, world):
    """Adopted a minute ago."""
    repo = github.repository()
    world.settle()
    world.advance(minutes=1)
    return repo
