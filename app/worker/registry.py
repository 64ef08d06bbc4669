"""Which function runs which job, and when the periodic ones are due.

A task takes the `Runtime` and the job's arguments. It may run twice, or beside a twin, so it is idempotent and
takes a `Database.lock` where that matters. It raises `RetryLater` to wait without holding a thread.
"""

import logging
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any, TypeVar

from app.domain import log_context
from app.domain.errors import RetryLater
from app.runtime import Runtime
from app.store.queue import Job, enqueue
from app.worker import tasks

log = logging.getLogger(__name__)
Function = TypeVar("Function", bound=Callable[..., object])


@dataclass(frozen=True)
class Task:
    job: Job
    function: Callable[..., object]
    cron: str | None


_tasks: dict[str, Task] = {}


def task(job: Job, *, cron: str | None = None) -> Callable[[Function], Function]:
    """With `cron` (UTC), the job is also queued at those times, once however many workers there are."""

    def register(function: Function) -> Function:
        _tasks[job.name] = Task(job, function, cron)
        return function

    return register


def all_tasks() -> Mapping[str, Task]:
    for module in pkgutil.iter_modules(tasks.__path__):
        import_module(f"{tasks.__name__}.{module.name}")
    return _tasks


def run_task(runtime: Runtime, entry: Task, stored_arguments: Mapping[str, Any]) -> bool:
    """False if the job put itself off."""
    # `delivery` is there for the logs, and procrastinate gives periodic jobs a `timestamp`.
    arguments = {k: v for k, v in stored_arguments.items() if k not in ("delivery", "timestamp")}
    with log_context.bind(job=entry.job.name, delivery=stored_arguments.get("delivery")):
        try:
            entry.function(runtime, **arguments)
        except RetryLater as later:
            log.debug("Waiting %.1f s: %s", later.seconds, later)
            with runtime.db.transaction() as session:
                enqueue(session, entry.job, delay=later.seconds, **arguments)
            return False
    return True
