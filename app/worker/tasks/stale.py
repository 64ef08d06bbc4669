"""The stale sweep's schedule, and keeping turns current."""

from app.stale import sweep, turns
from app.store import jobs
from app.store.queue import Job
from app.worker.registry import task

task(Job("stale.schedule"), cron="* * * * *")(sweep.queue_due_sweeps)
task(sweep.SWEEP)(sweep.sweep_if_due)
task(jobs.REFRESH_TURNS)(turns.refresh_turns)
