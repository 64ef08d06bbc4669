"""Whether anything is working the queue."""

from sqlalchemy import text
from sqlalchemy.orm import Session

_SEEN = text(
    "SELECT EXISTS (SELECT FROM procrastinate_workers WHERE last_heartbeat > now() - interval '30 s')"
)


def worker_is_running(session: Session) -> bool:
    return bool(session.scalar(_SEEN))
