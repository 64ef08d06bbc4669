import pkgutil
from contextlib import closing
from importlib import import_module

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text

from app.domain.errors import Failure
from app.store import tables
from app.store.database import Database
from app.store.migrate import migrate
from app.store.tables.base import Base


def test_the_migrations_make_what_the_models_describe(db):
    for module in pkgutil.iter_modules(tables.__path__):
        import_module(f"{tables.__name__}.{module.name}")
    options = {
        "include_name": lambda name, kind, _: not (kind == "table" and name.startswith("procrastinate_"))
    }
    with db.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=options), Base.metadata) == []


def test_a_database_from_a_later_release_is_refused_untouched(blank_database_url):
    with closing(Database(blank_database_url)) as db:
        with db.transaction() as session:
            session.execute(text("CREATE TABLE alembic_version AS SELECT '9999' AS version_num"))
        with pytest.raises(Failure, match="schema 9999"):
            migrate(db)
