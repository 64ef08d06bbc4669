"""The whole product in one thread: webhooks go through the real route, and queued jobs run when a test says."""

import math

from fastapi import FastAPI
from fastapi.testclient import TestClient
from sqlalchemy import select, text

from app.store.issues import find_issue
from app.store.repositories import find_repository
from app.store.tables.ledger import ActionRow, DecisionRow
from app.web import webhook
from app.worker.binding import run_task
from app.worker.tasks import TASKS

# Real time passes too, so on a slow machine a job that keeps putting itself off is always due. It goes last.
NEXT_JOB = text("""
    SELECT id, task_name, args, greatest(extract(epoch FROM scheduled_at - now()), 0) AS wait
    FROM procrastinate_jobs job WHERE status = 'todo' AND task_name <> ALL(:held)
    ORDER BY wait,
        scheduled_at > (SELECT at FROM procrastinate_events WHERE job_id = job.id AND type = 'deferred'),
        queue_name DESC, priority DESC, id
    LIMIT 1
""")


class World:
    def __init__(self, runtime, github, clock):
        self.runtime, self.github, self.clock, self.db = runtime, github, clock, runtime.db
        self.tasks = {task.job.name: task for task in TASKS}
        app = FastAPI()
        app.state.runtime = runtime
        app.router.routes.append(webhook.route)
        self.http = TestClient(app)

    def post(self, delivery):
        return self.http.post("/webhook", content=delivery.body, headers=delivery.headers).status_code

    def settle(self, within=2, hold=(), deliver=True):
        """Deliver webhooks and run jobs until none is left. A job that raises fails the test.

        The clock moves on to meet jobs that are due `within` that many seconds; those named in `hold` stay queued.
        """
        for _ in range(20_000):
            if deliver:
                assert set(self.github.outbox.deliver(self.post)) <= {202}
            if not self.run_next(within, hold) and not (deliver and self.github.outbox.pending):
                return
        raise AssertionError("the jobs never came to an end")

    def run_next(self, within=0, hold=()):
        with self.db.transaction() as session:
            job = session.execute(NEXT_JOB, {"held": list(hold)}).first()
            if job is None or job.wait > within:
                return False
            session.execute(text("DELETE FROM procrastinate_jobs WHERE id = :id"), {"id": job.id})
        if job.wait:
            self.advance(seconds=math.ceil(job.wait))
        run_task(self.runtime, self.tasks[job.task_name], job.args)
        return True

    def run(self, name, **arguments):
        """Run one job by name, such as a periodic one."""
        run_task(self.runtime, self.tasks[name], arguments)

    def advance(self, **span):
        """Move the clock, and the queue's own along with it."""
        before = self.clock()
        self.clock.advance(**span)
        with self.db.transaction() as session:
            session.execute(
                text("UPDATE procrastinate_jobs SET scheduled_at = scheduled_at - :span"),
                {"span": self.clock() - before},
            )

    def repository(self, repo):
        """Our row for a repository of the fake."""
        with self.db.transaction() as session:
            return find_repository(session, repo.full_name)

    def issue(self, issue):
        """Our row for an issue of the fake."""
        repository = self.repository(issue.repo)
        with self.db.transaction() as session:
            return repository and find_issue(session, repository.id, issue.number)

    def decision(self, issue):
        with self.db.transaction() as session:
            return session.get(DecisionRow, self.issue(issue).id)

    def actions(self, issue=None):
        query = select(ActionRow).order_by(ActionRow.id)
        with self.db.transaction() as session:
            return session.scalars(
                query.where(ActionRow.subject_id == self.issue(issue).id) if issue else query
            ).all()
