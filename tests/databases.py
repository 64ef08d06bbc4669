"""Databases for tests, on the server of TEST_DATABASE_URL or else on an embedded one."""

import os
import secrets
from contextlib import contextmanager

import psycopg
from psycopg.conninfo import make_conninfo
from sqlalchemy import text

from app.ops.embedded import throwaway_postgres
from app.settings import Settings


@contextmanager
def server():
    if url := os.environ.get("TEST_DATABASE_URL"):
        yield url
        return
    with throwaway_postgres(Settings(database_url=None)) as url:
        yield url


@contextmanager
def new_database(server_url):
    """The URL of an empty database, which is dropped afterwards."""
    name = f"test_{secrets.token_hex(6)}"
    with psycopg.connect(server_url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        admin.execute(f"ALTER DATABASE {name} SET synchronous_commit = off")
    try:
        yield make_conninfo(server_url, dbname=name)
    finally:
        with psycopg.connect(server_url, autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def empty(db):
    """Delete every row; on small tables this is much quicker than TRUNCATE."""
    with db.transaction() as session:
        tables = session.scalars(
            text(
                "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'alembic_version'"
            )
        ).all()
        session.execute(text("SET LOCAL session_replication_role = replica"))
        session.connection().exec_driver_sql("; ".join(f"DELETE FROM {table}" for table in tables))
