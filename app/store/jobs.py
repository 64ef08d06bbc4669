"""The jobs that one layer queues for another. `app.worker.tasks` says what each runs."""

from app.store.queue import Job, Queue

# Deliveries are quick and go first, so that in a backlog several changes to an issue share one run.
PROCESS_DELIVERY = Job("events.delivery", priority=2)
"""delivery_id"""
ISSUE_CHANGED = Job("events.issue_changed", priority=1)
"""issue_id"""
DISPATCH = Job("actions.dispatch", priority=3)
"""installation_id"""
AFTER_BACKFILL = Job("triage.after_backfill", Queue.BULK, priority=1)
"""repository_id"""
REHEARSE = Job("triage.rehearse", Queue.BULK, priority=-1)
"""repository_id"""
INDEX = Job("matching.index", Queue.BULK)
"""repository_id"""
REFRESH_TURNS = Job("stale.refresh_turns", Queue.BULK)
"""repository_id"""
