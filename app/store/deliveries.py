"""Storing webhook deliveries."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from app.store import jobs
from app.store.database import Database
from app.store.tables.ledger import Delivery

_STORE_WITH_JOBS = """
    WITH stored AS (
        INSERT INTO deliveries (guid, event, payload, received_at)
        SELECT *, %s FROM unnest(CAST(%b AS text[]), CAST(%b AS text[]), CAST(%b AS bytea[]))
        ON CONFLICT DO NOTHING RETURNING id, guid)
    INSERT INTO procrastinate_jobs (queue_name, task_name, priority, args, scheduled_at)
    SELECT %s, %s, %s, jsonb_build_object('delivery_id', id, 'delivery', guid), now() FROM stored ORDER BY id
    RETURNING args ->> 'delivery'
"""


@dataclass(frozen=True)
class Incoming:
    guid: str
    event: str
    payload: bytes


def store_deliveries(db: Database, deliveries: Sequence[Incoming], now: datetime) -> set[str]:
    """Commit them together with their jobs, and return the guids that were not stored before.

    It is one statement and no session, since GitHub waits for this and little else.
    """
    job = jobs.ProcessDelivery
    columns = [d.guid for d in deliveries], [d.event for d in deliveries], [d.payload for d in deliveries]
    values = (now, *columns, job.queue.value, job.name, job.priority)
    return set(db.run_repeatable(_STORE_WITH_JOBS, values))


def can_store_deliveries(db: Database) -> bool:
    try:
        with db.transaction() as session:
            session.execute(select(Delivery.id).limit(1))
    except SQLAlchemyError:
        return False
    return True
