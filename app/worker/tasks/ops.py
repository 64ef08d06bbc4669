"""Housekeeping."""

from app.ops import retention
from app.runtime import Runtime
from app.store.queue import Job, Queue
from app.worker.registry import task


@task(Job("ops.prune", Queue.BULK), cron="41 * * * *")
def prune(runtime: Runtime) -> None:
    retention.prune(runtime.db, runtime.clock())
