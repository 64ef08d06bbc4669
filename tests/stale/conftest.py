import pytest

from tests.stale.project import Project


@pytest.fixture
def project(world):
    return Project(world)
