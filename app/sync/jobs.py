"""The jobs that read from GitHub. `app.worker.tasks.sync` says what each runs."""

from app.store.queue import Job, Queue

REFRESH_CONFIG = Job("sync.refresh_config", priority=2)
"""repository_id"""
REFRESH_REPOSITORY = Job("sync.refresh_repository", priority=1)
"""repository_id"""
REFRESH_ISSUE = Job("sync.refresh_issue", priority=-1)
"""issue_id"""
CATCH_UP = Job("sync.catch_up")
RECONCILE = Job("sync.reconcile")
RECONCILE_INSTALLATION = Job("sync.reconcile_installation")
"""installation_id"""
POLL = Job("sync.poll", priority=-1)
"""repository_id"""

FIND_FAILED_DELIVERIES = Job("sync.find_failed_deliveries", priority=-1)
REDELIVER = Job("sync.redeliver", priority=-1)

BACKFILL = Job("sync.backfill", Queue.BULK, priority=2)
"""repository_id"""
FOLLOW = Job("sync.follow", Queue.BULK, priority=2)
"""repository_id, of the one whose config names others in `also_search`"""
CHECK = Job("sync.check", Queue.BULK)
"""repository_id"""
AUDIT = Job("sync.audit", Queue.BULK, priority=-1)
"""repository_id"""
READ_THUMBS = Job("sync.read_thumbs", Queue.BULK, priority=-1)
"""repository_id"""
