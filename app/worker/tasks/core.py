"""From a delivery to a write."""

from app.actions import executor
from app.domain.errors import RetryLater
from app.events.changes import issue_changed
from app.events.deliveries import process_delivery
from app.runtime import Runtime
from app.store import jobs
from app.store.queue import Job
from app.triage import rehearsal
from app.worker.registry import task

task(jobs.PROCESS_DELIVERY)(process_delivery)
task(jobs.ISSUE_CHANGED)(issue_changed)
task(jobs.DISPATCH)(executor.dispatch)
task(Job("actions.wake"), cron="* * * * *")(executor.wake)
task(jobs.AFTER_BACKFILL)(rehearsal.after_backfill)


@task(jobs.REHEARSE)
def rehearse(runtime: Runtime, repository_id: int) -> None:
    with runtime.db.lock(f"rehearsal:{repository_id}", wait=0):
        more = rehearsal.rehearse_some(runtime, repository_id)
    if more:
        raise RetryLater("other jobs get their turn", 0)
