"""The real worker loop, on jobs made for the purpose."""

import logging
import threading

import pytest
from sqlalchemy import text

from app.domain import log_context
from app.domain.errors import RetryLater
from app.store.queue import Job, Queue, enqueue, failed_jobs, requeue_abandoned, retry_job
from app.worker import runner
from app.worker.registry import task
from app.worker.retries import MAX_ATTEMPTS
from app.worker.runner import running_worker
from tests.processes import eventually

ran, broken, release = [], threading.Event(), threading.Event()
NOTE, FLAKY, LATER = Job("test.note"), Job("test.flaky"), Job("test.later")
SLOW = Job("test.slow", Queue.BULK)


@task(NOTE)
def note(runtime, what):
    ran.append(what)


@task(FLAKY)
def flaky(runtime):
    if broken.is_set():
        raise ValueError("no good: ghs_" + "a1" * 20)
    ran.append("mended")


@task(LATER)
def later(runtime):
    ran.append("later")
    if ran.count("later") < 3:
        raise RetryLater("not yet", 0.05)


@task(SLOW)
def slow(runtime, which):
    release.wait(60)


@pytest.fixture(autouse=True)
def fresh():
    ran.clear()
    broken.clear()
    release.clear()


def sql(db, statement):
    with db.transaction() as session:
        result = session.execute(text(statement))
        return result.all() if result.returns_rows else None


def add(db, job, **arguments):
    with db.transaction() as session:
        enqueue(session, job, **arguments)


def test_a_waiting_twin_is_not_queued_again_but_moves_up(db):
    add(db, NOTE, what="a", delay=500)
    add(db, NOTE, what="a")
    add(db, NOTE, what="b", delay=500)
    assert sql(db, "SELECT scheduled_at <= now() FROM procrastinate_jobs ORDER BY id") == [(True,), (False,)]


def test_bulk_work_and_waiting_jobs_hold_up_no_live_job(runtime, db):
    for which in range(10):
        add(db, SLOW, which=which)
    add(db, LATER)
    with running_worker(runtime):
        add(db, NOTE, what="live")
        eventually(lambda: "live" in ran and ran.count("later") == 3)
        release.set()


def test_a_job_that_keeps_failing_is_set_aside_with_its_error_and_can_be_retried(runtime, db):
    def set_aside():
        with db.transaction() as session:
            return [job for job in failed_jobs(session) if job.name == FLAKY.name]

    broken.set()
    add(db, FLAKY)
    sql(db, f"UPDATE procrastinate_jobs SET attempts = {MAX_ATTEMPTS - 1}")
    with running_worker(runtime):
        [job] = eventually(set_aside)
        assert job.error.startswith("ValueError: no good") and "a1a1a1" not in job.error
        broken.clear()
        with db.transaction() as session:
            retry_job(session, job.id)
        eventually(lambda: "mended" in ran)


def test_failures_of_one_job_neither_pile_up_nor_outlive_their_cure(runtime, db):
    def statuses():
        return sql(
            db, "SELECT args ->> 'timestamp', status FROM procrastinate_jobs WHERE task_name = 'test.flaky'"
        )

    broken.set()
    add(db, FLAKY, timestamp=1)
    sql(db, "UPDATE procrastinate_jobs SET status = 'failed'")
    add(db, FLAKY, timestamp=2)
    sql(db, f"UPDATE procrastinate_jobs SET attempts = {MAX_ATTEMPTS - 1}")
    with running_worker(runtime):
        eventually(lambda: statuses() == [("2", "failed")])
        broken.clear()
        add(db, FLAKY, timestamp=3)
        eventually(lambda: statuses() == [])


def test_a_failure_is_logged_with_its_delivery(runtime, db):
    deliveries, handler = [], logging.Handler()
    handler.emit = lambda record: deliveries.append(log_context.current().get("delivery"))
    broken.set()
    with log_context.bind(delivery="72d3162e"):
        add(db, FLAKY)
    runner.log.addHandler(handler)
    with running_worker(runtime):
        eventually(lambda: "72d3162e" in deliveries)
    runner.log.removeHandler(handler)


def test_a_job_whose_worker_died_is_taken_back_even_beside_a_twin(db):
    add(db, NOTE, what="a")
    add(db, NOTE, what="poison")
    sql(db, "UPDATE procrastinate_jobs SET status = 'doing'")
    sql(db, "UPDATE procrastinate_jobs SET attempts = 7 WHERE args ->> 'what' = 'poison'")
    add(db, NOTE, what="a")

    def statuses():
        with db.transaction() as session:
            requeue_abandoned(session, 10, 8)
        return [row[0] for row in sql(db, "SELECT status FROM procrastinate_jobs ORDER BY id")]

    assert statuses() == ["doing", "doing", "todo"]
    sql(db, "UPDATE procrastinate_jobs SET alive_at = alive_at - interval '11 s'")
    assert statuses() == ["todo", "failed", "todo"]


def test_a_stopping_worker_vouches_for_its_job_until_it_ends(runtime, db, monkeypatch):
    def vouched_at():
        return sql(db, "SELECT alive_at FROM procrastinate_jobs WHERE task_name = 'test.slow'")

    def wait_for_three_beats():
        for _ in range(3):
            last = vouched_at()
            beats.append(eventually(lambda last=last: vouched_at() != last, runner.STOP_SECONDS / 2))
        release.set()

    beats, watcher = [], threading.Thread(target=wait_for_three_beats)
    monkeypatch.setattr(runner, "BEAT_SECONDS", 0.1)
    add(db, SLOW, which=1)
    with running_worker(runtime):
        eventually(
            lambda: sql(
                db, "SELECT FROM procrastinate_jobs WHERE task_name = 'test.slow' AND status = 'doing'"
            )
        )
        watcher.start()
    watcher.join()
    assert beats == [True] * 3
