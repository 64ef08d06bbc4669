"""An installation's rate limit, where every worker sees it. Installations go by GitHub's id here."""

from datetime import datetime

from sqlalchemy import func, select, update

from app.store.database import Database
from app.store.tables.mirror import Installation


class RateLimits:
    def __init__(self, db: Database) -> None:
        self._db = db

    def limited_until(self, installation_id: int) -> datetime | None:
        query = select(Installation.limited_until).where(Installation.github_id == installation_id)
        with self._db.transaction() as session:
            return session.scalar(query)

    def limit(self, installation_id: int, until: datetime) -> None:
        with self._db.transaction() as session:
            session.execute(
                update(Installation)
                .where(Installation.github_id == installation_id)
                .values(limited_until=func.greatest(Installation.limited_until, until))
            )
