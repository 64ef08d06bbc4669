"""Fixtures for all tests: real Postgres, and a fake GitHub on loopback."""

import os

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from app.store.database import Database
from app.store.migrate import migrate
from tests import databases
from tests.clock import Clock

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")

# A developer's own settings must never point a test at a real database or App.
for name in [n for n in os.environ if n.startswith("SAMECAUSE_") or n == "DATABASE_URL"]:
    if name != "SAMECAUSE_POSTGRES_BIN":
        del os.environ[name]


@pytest.fixture(scope="session")
def postgres_url():
    with databases.server() as url:
        yield url


@pytest.fixture
def blank_database_url(postgres_url):
    """A database of this test's own, not migrated."""
    with databases.new_database(postgres_url) as url:
        yield url


@pytest.fixture(scope="session")
def migrated_db(postgres_url):
    with databases.new_database(postgres_url) as url:
        db = Database(url)
        migrate(db)
        yield db
        db.close()


@pytest.fixture
def db(migrated_db):
    databases.empty(migrated_db)
    return migrated_db


@pytest.fixture
def clock():
    return Clock()
