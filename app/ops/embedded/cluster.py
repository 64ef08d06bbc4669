"""One private Postgres cluster: create it, start it, stop it. The caller keeps others out meanwhile."""

import hashlib
import logging
import os
import re
import shutil
import stat
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psycopg
from psycopg import pq

from app.domain.errors import Failure, UserError
from app.ops.embedded.account import Account, account_for
from app.ops.embedded.binaries import Binaries, find_binaries

log = logging.getLogger(__name__)

_NAME = "samecause"  # of the role and of the database
_LOG = "server.log"
_RECORD = "postgres.binaries"
_PATIENCE_SECONDS = 300  # recovery after a crash replays the write-ahead log
_START_ATTEMPTS = 10
_OPTIONS = {
    "listen_addresses": "",
    "port": "5432",
    "max_connections": "200",
    "shared_buffers": "256MB",
    "work_mem": "16MB",
    "random_page_cost": "1.1",
    "jit": "off",
    "timezone": "UTC",
    # Keeps the log short, and free of failed statements, which hold issue text.
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_checkpoints": "off",
}
_THROWAWAY_OPTIONS = {"fsync": "off", "synchronous_commit": "off", "full_page_writes": "off"}


@dataclass(frozen=True)
class Cluster:
    folder: Path
    account: Account
    binaries: Binaries
    durable: bool

    @property
    def socket_folder(self) -> Path:
        """Whoever reaches the socket is trusted, so its folder is closed to all but the account."""
        # A socket's path is short, and passes through a shell, a list setting and a URL.
        if re.fullmatch(r"[\w./-]{1,84}", str(self.folder), re.ASCII):
            return self.folder
        digest = hashlib.sha256(os.fsencode(self.folder)).hexdigest()[:16]
        return Path(f"/tmp/samecause-{self.account.uid}-{digest}")

    def url(self, database: str = _NAME) -> str:
        return f"postgresql://{_NAME}@/{database}?host={self.socket_folder}&port={_OPTIONS['port']}"


def prepare(data_dir: Path, chosen_binaries: Path | None, *, durable: bool) -> Cluster:
    """The cluster in `data_dir`, created if there is none."""
    folder = data_dir / "postgres"
    account = account_for(folder)
    _let_in(account, data_dir)
    version_file = folder / "PG_VERSION"
    binaries = find_binaries(
        account,
        data_dir,
        chosen=chosen_binaries,
        last_used=last_binaries(data_dir),
        major=int(version_file.read_text()) if version_file.exists() else None,
    )
    cluster = Cluster(folder, account, binaries, durable)
    if not version_file.exists():
        _create(cluster)
    (data_dir / _RECORD).write_text(str(binaries.folder))
    return cluster


def last_binaries(data_dir: Path) -> Path | None:
    record = data_dir / _RECORD
    return Path(record.read_text()) if record.exists() else None


def is_silent(cluster: Cluster) -> bool:
    return _ping(cluster) == pq.Ping.NO_RESPONSE


def ensure_running(cluster: Cluster) -> None:
    deadline, failures = time.monotonic() + _PATIENCE_SECONDS, 0
    while (state := _ping(cluster)) != pq.Ping.OK:
        # A start fails for a moment while the backends of a killed server are still leaving.
        if state == pq.Ping.NO_RESPONSE:
            if _start(cluster):
                break
            failures += 1
        if failures == _START_ATTEMPTS or time.monotonic() > deadline:
            raise Failure(f"The embedded Postgres did not start. {_end_of_log(cluster)}")
        time.sleep(0.5)
    with psycopg.connect(cluster.url("postgres"), autocommit=True) as connection:
        if not connection.execute("SELECT FROM pg_database WHERE datname = %s", [_NAME]).rowcount:
            connection.execute(f"CREATE DATABASE {_NAME}")


def stop(cluster: Cluster) -> None:
    if not cluster.folder.exists():
        return
    stopped = _pg_ctl(cluster, "stop", "--mode", "fast" if cluster.durable else "immediate")
    if not stopped and not is_silent(cluster):
        log.warning("The embedded Postgres did not stop. %s", _end_of_log(cluster))
    elif cluster.socket_folder != cluster.folder:
        shutil.rmtree(cluster.socket_folder, ignore_errors=True)


def _let_in(account: Account, data_dir: Path) -> None:
    """Our own folder may be opened for passing through. Those above it are not ours to change."""
    if account.first_closed_folder(data_dir) == data_dir:
        data_dir.chmod(data_dir.stat().st_mode | stat.S_IXGRP | stat.S_IXOTH)
    if closed := account.first_closed_folder(data_dir):
        raise UserError(
            f"Postgres cannot run as root, and the account that runs it instead cannot enter {closed} to "
            f"reach {data_dir}. Set SAMECAUSE_DATA_DIR to a folder such as /var/lib/samecause, "
            "or run Samecause as an ordinary user."
        )


def _create(cluster: Cluster) -> None:
    if cluster.folder.exists() and any(cluster.folder.iterdir()):
        raise UserError(f"{cluster.folder} is not empty and holds no Postgres cluster. Move it away.")
    if cluster.durable:
        log.info("Creating a Postgres %d cluster in %s", cluster.binaries.major, cluster.folder)
    # Made beside its place and then renamed, so that a crash leaves no half cluster.
    unfinished = cluster.folder.with_suffix(".new")
    shutil.rmtree(unfinished, ignore_errors=True)
    cluster.account.make_private_folder(unfinished)
    done = cluster.account.run(
        cluster.binaries.folder / "initdb",
        f"--username={_NAME}",
        "--auth-local=trust",
        "--auth-host=reject",
        "--encoding=UTF8",
        f"--locale={'en_US.UTF-8' if sys.platform == 'darwin' else 'C.UTF-8'}",
        "--lc-messages=C",
        *([] if cluster.durable else ["--no-sync"]),
        env={"PGDATA": str(unfinished)},
    )
    if done.returncode:
        raise Failure(f"Could not create the embedded Postgres in {cluster.folder}: {done.stderr.strip()}")
    unfinished.rename(cluster.folder)


def _start(cluster: Cluster) -> bool:
    _reap(cluster)
    if cluster.socket_folder != cluster.folder:
        cluster.account.make_private_folder(cluster.socket_folder)
    options = _OPTIONS | {"unix_socket_directories": str(cluster.socket_folder)}
    if not cluster.durable:
        options |= _THROWAWAY_OPTIONS
    flags = " ".join(f"-c {name}={value}" for name, value in options.items())
    return _pg_ctl(cluster, "start", "--log", _LOG, "--options", flags)


def _reap(cluster: Cluster) -> None:
    """As a container's first process we inherit a dead Postgres, which holds its lock file until reaped."""
    with suppress(OSError, ValueError):
        os.waitpid(int((cluster.folder / "postmaster.pid").read_text().partition("\n")[0]), os.WNOHANG)


def _pg_ctl(cluster: Cluster, *arguments: str) -> bool:
    # pg_ctl pastes its arguments into a shell command, so the folder's name goes by the environment.
    environment = {"PGDATA": str(cluster.folder), "PGCTLTIMEOUT": str(_PATIENCE_SECONDS)}
    program = cluster.binaries.folder / "pg_ctl"
    done = cluster.account.run(program, *arguments, "--wait", cwd=cluster.folder, env=environment)
    if done.returncode:
        log.debug("pg_ctl %s: %s", arguments[0], done.stderr.strip())
    return done.returncode == 0


def _ping(cluster: Cluster) -> int:
    return pq.PGconn.ping(f"{cluster.url('postgres')}&connect_timeout=10".encode())


def _end_of_log(cluster: Cluster) -> str:
    path = cluster.folder / _LOG
    lines = path.read_text(errors="replace").splitlines() if path.exists() else []
    return f"The end of {path}:\n" + "\n".join(lines[-6:])
