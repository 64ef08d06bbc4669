"""The system account that runs Postgres, which refuses to run as root."""

import os
import pwd
import stat
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from app.domain.errors import Failure

# Postgres outlives us and gets none of our environment but this: no secret, no stray PGPORT.
_INHERITED = ("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")


@dataclass(frozen=True)
class Account:
    uid: int
    gid: int

    @property
    def is_ours(self) -> bool:
        return self.uid == os.geteuid()

    def run(
        self, *command: str | Path, cwd: Path = Path("/"), env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        return subprocess.run(
            command,
            cwd=cwd,
            env={**inherited, "LC_ALL": "C", **(env or {})},
            user=None if self.is_ours else self.uid,
            group=None if self.is_ours else self.gid,
            extra_groups=None if self.is_ours else [],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            # Ctrl-C is for us: we stop Postgres ourselves, once its last user is done.
            start_new_session=True,
        )

    def first_closed_folder(self, folder: Path) -> Path | None:
        """The outermost folder on the way to `folder` that this account cannot enter."""
        if self.is_ours:
            return None
        folder = folder.resolve()
        steps = [*reversed(folder.parents), folder]
        return next((step for step in steps if self.run("/bin/sh", "-c", 'cd "$0"', step).returncode), None)

    def make_private_folder(self, folder: Path) -> None:
        try:
            folder.mkdir(mode=0o700)
        except FileExistsError:
            found = folder.lstat()
            if not stat.S_ISDIR(found.st_mode) or found.st_uid != self.uid or found.st_mode & 0o077:
                raise Failure(f"{folder} is not private to the embedded Postgres. Remove it.") from None
        else:
            if not self.is_ours:
                os.chown(folder, self.uid, self.gid)


def account_for(cluster_folder: Path) -> Account:
    """We ourselves, or under root whoever owns the cluster, which is `nobody` for a new one."""
    if os.geteuid() != 0:
        return Account(os.geteuid(), os.getegid())
    if cluster_folder.exists() and (found := cluster_folder.stat()).st_uid != 0:
        return Account(found.st_uid, found.st_gid)
    try:
        nobody = pwd.getpwnam("nobody")
    except KeyError:
        raise Failure(
            "Postgres cannot run as root, and this system has no user `nobody`. "
            "Run Samecause as an ordinary user, or set DATABASE_URL."
        ) from None
    return Account(nobody.pw_uid, nobody.pw_gid)
