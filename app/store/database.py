"""The connection pool, transactions, and locks that hold across processes."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

import psycopg
from sqlalchemy import create_engine, event, func, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session, sessionmaker

from app.domain.errors import RetryLater

# Times come back in UTC, and compiling a short query costs more than running it.
SESSION_OPTIONS = "SET TIME ZONE 'UTC'; SET jit = off"
LOCK_POLL_SECONDS = 0.02
BINARY = {"binary_results": True}
"""Execution options for a query that returns many bytes, which as text would be spelled out in hexadecimal."""

_give_way: ContextVar[Callable[[], object]] = ContextVar("give_way", default=lambda: None)


@contextmanager
def between_transactions(give_way: Callable[[], object]) -> Iterator[None]:
    """Call this before each transaction of this thread: there a long job can wait without holding rows."""
    token = _give_way.set(give_way)
    try:
        yield
    finally:
        _give_way.reset(token)


class Database:
    def __init__(self, url: str) -> None:
        """`url` is anything that libpq takes."""
        self.url = url.replace("postgresql+psycopg://", "postgresql://", 1)
        engine = partial(
            create_engine,
            "postgresql+psycopg://",
            creator=self._connect,
            pool_use_lifo=True,
            hide_parameters=True,
        )
        self.engine = engine(pool_size=12, max_overflow=60, pool_pre_ping=True)
        # For a statement so short that a ping would double its cost, and that is safe to repeat.
        self._unpinged = engine(pool_size=4, max_overflow=12, isolation_level="AUTOCOMMIT")
        event.listen(self.engine, "before_cursor_execute", _choose_format)
        self._sessions = sessionmaker(self.engine, expire_on_commit=False)

    def _connect(self) -> psycopg.Connection[tuple[object, ...]]:
        connection = psycopg.connect(self.url, connect_timeout=5)
        connection.execute(SESSION_OPTIONS)
        connection.commit()
        return connection

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """Commits unless the block raises. Rows stay readable afterwards."""
        _give_way.get()()
        with self._sessions.begin() as session:
            yield session

    def run_repeatable(self, statement: str, values: tuple[object, ...]) -> list[Any]:
        """Commit one statement in one round trip, and give its first column. It may run twice."""

        def run() -> list[Any]:
            with self._unpinged.connect() as connection:
                return list(connection.exec_driver_sql(statement, values).scalars())

        try:
            return run()
        except DBAPIError as error:
            if not error.connection_invalidated:
                raise
        # The connection had been dropped, and the pool has now given up all that are as old.
        return run()

    @contextmanager
    def lock(self, name: str, wait: float = 2.0) -> Iterator[None]:
        """Hold `name` against all other holders, with no transaction open; a dead process drops it at once.

        Raises `RetryLater` if it is still taken after `wait` seconds. It is not reentrant.
        """
        key = func.hashtextextended(name, 0)
        deadline = time.monotonic() + wait
        with self.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            while not connection.scalar(select(func.pg_try_advisory_lock(key))):
                if time.monotonic() >= deadline:
                    raise RetryLater(f"{name} is busy", 1)
                time.sleep(LOCK_POLL_SECONDS)
            try:
                yield
            finally:
                try:
                    connection.execute(select(func.pg_advisory_unlock(key)))
                except DBAPIError:
                    connection.invalidate()

    def close(self) -> None:
        self.engine.dispose()
        self._unpinged.dispose()


def _choose_format(_connection: object, cursor: psycopg.Cursor[Any], *statement: Any) -> None:
    _sql, _values, context, _many = statement
    if context is not None and context.execution_options.get("binary_results"):
        cursor.format = psycopg.pq.Format.BINARY
