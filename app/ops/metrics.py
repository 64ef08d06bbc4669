"""Prometheus metrics. They are read from Postgres, so any web process reports for all workers."""

from collections.abc import Iterator
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, Metric, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import select, text
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from app.domain.modes import Mode
from app.runtime import Runtime
from app.store.tables.mirror import Repository


@dataclass(frozen=True)
class _Gauge:
    name: str
    description: str
    labels: tuple[str, ...]
    query: str
    """One row for each series: its labels, then its value. Counts of nothing are zeros, not gaps."""


_GAUGES = (
    _Gauge(
        "jobs",
        "Jobs that wait (todo), run (doing) or were set aside (failed).",
        ("queue", "status"),
        """SELECT queue, state, count(id)
           FROM unnest(ARRAY['live', 'bulk']) queue CROSS JOIN unnest(ARRAY['todo', 'doing', 'failed']) state
           LEFT JOIN procrastinate_jobs ON queue_name = queue AND CAST(status AS text) = state
           GROUP BY 1, 2""",
    ),
    _Gauge(
        "queue_lag_seconds",
        "How long the oldest job that is due has waited.",
        ("queue",),
        """SELECT queue, greatest(extract(epoch FROM now() - min(scheduled_at)), 0)
           FROM unnest(ARRAY['live', 'bulk']) queue
           LEFT JOIN procrastinate_jobs ON queue_name = queue AND status = 'todo' GROUP BY 1""",
    ),
    _Gauge(
        "workers",
        "Queue workers that were heard from in the last minute.",
        (),
        "SELECT count(*) FROM procrastinate_workers WHERE last_heartbeat > now() - interval '1 minute'",
    ),
    _Gauge(
        "deliveries_unprocessed",
        "Webhook deliveries that are stored and not yet processed.",
        (),
        "SELECT count(*) FROM deliveries WHERE processed_at IS NULL",
    ),
    _Gauge(
        "last_delivery_timestamp_seconds",
        "When the latest webhook delivery came.",
        (),
        "SELECT coalesce(extract(epoch FROM max(received_at)), 0) FROM deliveries",
    ),
    _Gauge(
        "actions",
        "Writes to GitHub in the ledger.",
        ("kind", "state"),
        "SELECT kind, state, count(*) FROM actions GROUP BY 1, 2",
    ),
    _Gauge(
        "installations_rate_limited",
        "Installations that are waiting out a rate limit of GitHub's.",
        (),
        "SELECT count(*) FROM installations WHERE limited_until > :now",
    ),
    _Gauge(
        "repositories_in_trouble",
        "Repositories with a tripped circuit breaker, an invalid config, or a failing sync.",
        ("trouble",),
        """SELECT unnest(ARRAY['breaker', 'config', 'sync']),
                  unnest(ARRAY[count(tripped_at), count(config_error), count(sync_error)])
           FROM repositories WHERE removed_at IS NULL""",
    ),
    _Gauge("issues", "Stored issues.", (), "SELECT count(*) FROM issues"),
    _Gauge(
        "issues_unindexed",
        "Issues whose latest text is not yet analysed.",
        (),
        "SELECT count(*) FROM issues WHERE indexed_revision <> revision",
    ),
    _Gauge("database_bytes", "The database's size.", (), "SELECT pg_database_size(current_database())"),
)


def render_metrics(runtime: Runtime) -> bytes:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_StoreCollector(runtime))
    return generate_latest(registry)


class _StoreCollector(Collector):
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def collect(self) -> Iterator[Metric]:
        try:
            with self._runtime.db.transaction() as session:
                families = [*(self._read(session, gauge) for gauge in _GAUGES), _repositories(session)]
        except OperationalError:
            families = []
        yield GaugeMetricFamily("samecause_database_up", "Whether Postgres answers.", value=bool(families))
        yield from families

    def _read(self, session: Session, gauge: _Gauge) -> Metric:
        family = GaugeMetricFamily(f"samecause_{gauge.name}", gauge.description, labels=gauge.labels)
        for *labels, value in session.execute(text(gauge.query), {"now": self._runtime.clock()}):
            family.add_metric(labels, float(value))
        return family


def _repositories(session: Session) -> Metric:
    modes = [repository.mode for repository in session.scalars(select(Repository))]
    family = GaugeMetricFamily("samecause_repositories", "Repositories by effective mode.", labels=["mode"])
    for mode in Mode:
        family.add_metric([mode.value], modes.count(mode))
    return family
