"""The jobs that read from GitHub."""

from app.sync import (
    audit,
    backfill,
    catch_up,
    config,
    installations,
    jobs,
    metadata,
    polling,
    public,
    redelivery,
    refresh,
    thumbs,
)
from app.worker.registry import task

task(jobs.CATCH_UP, cron="* * * * *")(catch_up.queue_due)
task(jobs.RECONCILE, cron="*/10 * * * *")(installations.reconcile)
task(jobs.FIND_FAILED_DELIVERIES, cron="*/5 * * * *")(redelivery.find_failed)

task(jobs.REDELIVER)(redelivery.redeliver)
task(jobs.RECONCILE_INSTALLATION)(installations.reconcile_installation)
task(jobs.REFRESH_CONFIG)(config.refresh_config)
task(jobs.REFRESH_REPOSITORY)(metadata.refresh_repository)
task(jobs.REFRESH_ISSUE)(refresh.catch_up_issue)
task(jobs.POLL)(polling.poll)
task(jobs.BACKFILL)(backfill.backfill_page)
task(jobs.FOLLOW)(public.follow_also_search)
task(jobs.CHECK)(metadata.check)
task(jobs.AUDIT)(audit.audit_page)
task(jobs.READ_THUMBS)(thumbs.read_thumbs)
