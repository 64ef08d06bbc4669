"""Keeps the embedded Postgres running for as long as any process uses it."""

import logging
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg

from app.domain.errors import Failure, UserError
from app.ops.embedded import locks
from app.ops.embedded.cluster import Cluster, ensure_running, is_silent, prepare, stop
from app.ops.external import checked_url
from app.settings import Settings

log = logging.getLogger(__name__)

_WATCH_SECONDS = 2.0


@contextmanager
def postgres(settings: Settings) -> Iterator[str]:
    """The URL of our database: DATABASE_URL, or else that of the cluster in the data folder."""
    if settings.database_url:
        yield checked_url(settings.database_url.get_secret_value())
        return
    with _running(settings.data_dir.resolve(), settings.postgres_bin, durable=True) as url:
        yield url


@contextmanager
def throwaway_postgres(settings: Settings) -> Iterator[str]:
    """The URL of a database in a temporary cluster, which is fast because it need not survive a crash."""
    with (
        tempfile.TemporaryDirectory(prefix="samecause-scratch-") as folder,
        _running(Path(folder).resolve(), settings.postgres_bin, durable=False) as url,
    ):
        yield url


@contextmanager
def _running(data_dir: Path, binaries: Path | None, *, durable: bool) -> Iterator[str]:
    # Each user holds `users` shared. Whoever starts or stops the cluster holds `control` alone.
    control, users = data_dir / "postgres.control.lock", data_dir / "postgres.users.lock"

    def stop_if_last(cluster: Cluster) -> None:
        with locks.exclusive(control):
            if locks.is_free(users):
                stop(cluster)

    with ExitStack() as cleanup:
        try:
            data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            with locks.exclusive(control):
                cluster = prepare(data_dir, binaries, durable=durable)
                cleanup.callback(stop_if_last, cluster)
                cleanup.enter_context(locks.shared(users))
                ensure_running(cluster)
        except OSError as error:
            raise UserError(
                f"Cannot use the data folder {data_dir}: {error}. Set SAMECAUSE_DATA_DIR to one of your own."
            ) from error
        cleanup.enter_context(_watched(cluster, control))
        yield cluster.url()


@contextmanager
def _watched(cluster: Cluster, control: Path) -> Iterator[None]:
    leaving = threading.Event()

    def watch() -> None:
        while not leaving.wait(_WATCH_SECONDS):
            if not is_silent(cluster):
                continue
            log.warning("The embedded Postgres is gone. Starting it again.")
            try:
                with locks.exclusive(control):
                    ensure_running(cluster)
            except (Failure, OSError, psycopg.Error) as error:
                log.error("%s", error)

    watcher = threading.Thread(target=watch, name="postgres-watcher", daemon=True)
    watcher.start()
    try:
        yield
    finally:
        leaving.set()
        watcher.join()
