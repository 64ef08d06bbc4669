"""Sends seeded traffic to real processes while everything that can fail does, and then lets them recover.

The seed fixes the traffic and the order of disruptions. What each disruption hits is up to the scheduler.
"""

import errno
import os
import random
import signal
import time
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

from sqlalchemy import select, update

from app.domain.clock import system_clock
from app.ops.embedded import postgres
from app.settings import Settings
from app.stale.approval import approve, awaits_approval
from app.store.database import Database
from app.store.tables.mirror import Repository
from app.store.tables.stale import Sweep
from app.sync.catch_up import queue_everything
from tests.chaos import verdict
from tests.chaos.traffic import Traffic
from tests.fake_github import FakeGitHub
from tests.processes import SAMECAUSE, UNPACED, Service, environment, eventually, postmaster

REPOSITORIES = ("acme/widgets", "acme/gadgets", "globex/tools")
WORKERS_BESIDE_THE_SERVER = 2
SENT_DURING_AN_OUTAGE = 8
SENT_ON_A_FULL_DISK = 150
CATCH_UP_SECONDS = 45


@dataclass
class Report:
    counts: Counter = field(default_factory=Counter)
    faults: list = field(default_factory=list)


def run_chaos(folder, *, seed, deliveries, disruptions, disk=None, first_release=None, patience=240):
    """`folder` gets the logs and the database.

    With `disk`, a folder on a small file system of its own, the database is there, and it is filled up now and then.
    With `first_release`, the `samecause` program of that release, it serves the first half of the deliveries.
    """
    with ExitStack() as stack:
        github = stack.enter_context(FakeGitHub())
        if first_release:
            github.as_first_release()
        data = (disk or folder) / "data"
        url = stack.enter_context(postgres(Settings(data_dir=data, database_url=None)))
        db = stack.enter_context(closing(Database(url)))
        chance = random.Random(seed)
        traffic = Traffic(github, list(map(github.repository, REPOSITORIES)), chance, deliveries // 60 + 2)
        # With a public address it counts on webhooks, and polls only now and then.
        public = {"SAMECAUSE_PUBLIC_URL": "https://samecause.example"}
        env = environment(folder, DATABASE_URL=url, **github.environment, **UNPACED, **public)
        commands = ["serve", *["worker"] * WORKERS_BESIDE_THE_SERVER]
        services = [Service(name, env, folder / f"{name}-{n}.log") for n, name in enumerate(commands)]
        for service in services:
            if first_release:
                service.program, service.env = [first_release], env | {"PYTHONPATH": ""}
            stack.enter_context(service)
        chaos = _Chaos(data, disk, github, db, services, traffic, random.Random(seed))
        chaos.wait_until_up()
        github.outbox.deliver(chaos.webhook)
        _make_unreliable(github.faults, seed)
        if first_release:
            chaos.rage(deliveries // 2, disruptions // 2)
            chaos.upgrade(env)
            deliveries, disruptions = deliveries - deliveries // 2, disruptions - disruptions // 2
        traffic.idle.sweep_pull_requests_too()
        chaos.rage(deliveries, disruptions)
        github.faults.clear()
        chaos.settle(patience)
        return chaos.report


def _make_unreliable(faults, seed):
    faults.random.seed(seed)
    faults.latency = 0.02
    always = {"times": None}
    for method in ("POST", "PATCH", "DELETE"):
        faults.fail(502, method=method, after_write=True, chance=0.08, **always)
        faults.hang_up(method=method, after_write=True, chance=0.04, **always)
    faults.fail(503, chance=0.03, **always)
    faults.fail(500, path="^/(graphql|app|installation)", chance=0.03, **always)
    faults.hang_up(delay=1, chance=0.01, **always)
    # Longer than the client waits.
    faults.hang_up(method="POST", delay=20, after_write=True, skip=5, times=2, chance=0.1)
    faults.secondary_limit(retry_after=2, chance=0.005, **always)
    faults.secondary_limit(retry_after=1, status=429, chance=0.005, **always)
    faults.primary_limit(reset_in=20, skip=10)


def _fill(file):
    try:
        while True:
            file.write(bytes(2**20))
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise


class _Chaos:
    def __init__(self, data, disk, github, db, services, traffic, chance):
        self.data, self.disk, self.github, self.db = data, disk, github, db
        self.services, self.traffic, self.chance = services, traffic, chance
        self.webhook = f"{services[0].url}/webhook"
        self.report = Report()
        self.in_transit, self.stopped_postgres = [], None

    def wait_until_up(self):
        eventually(lambda: postmaster(self.data) not in (None, self.stopped_postgres))
        for service in self.services:
            service.wait_until_ready()

    def rage(self, deliveries, disruptions):
        kinds = [self._kill_a_worker, self._crash_postgres, self._kill_the_server, self._restart_postgres]
        if self.disk:
            kinds.append(self._fill_the_disk)
        spacing, before = deliveries // (disruptions + 1), self.report.counts["deliveries"]

        def send_up_to(count):
            self._send(before + count - self.report.counts["deliveries"])

        for turn in range(disruptions):
            send_up_to(spacing * (turn + 1))
            kinds[turn % len(kinds)]()
            self._send(SENT_DURING_AN_OUTAGE)
            self.wait_until_up()
        send_up_to(deliveries)

    def upgrade(self, env):
        """As the manual says: stop all, install, start, and grant the new permissions. GitHub does not wait."""
        self.report.counts["upgrades"] += 1
        for service in self.services:
            service.stop()
        self._send(SENT_DURING_AN_OUTAGE)
        for service in self.services:
            service.program, service.env = SAMECAUSE, env
            service.start()
        self.wait_until_up()
        self.github.grant_everything()

    def settle(self, patience):
        """The catch-up that the schedule would bring within the hour is asked for at once.

        So is a sweep that GitHub cut short, which would be tried again after ten minutes.
        A slow machine may take long over the backlog, so it gives up only after `patience` without progress.
        """
        self.github.outbox.pending += self.in_transit
        began, caught_up, fewest = time.monotonic(), float("-inf"), float("inf")
        while True:
            if time.monotonic() - caught_up > CATCH_UP_SECONDS:
                with self.db.transaction() as session:
                    queue_everything(session, system_clock())
                    session.execute(update(Sweep).values(retry_at=None))
                    if self.report.counts["upgrades"] and not verdict.unfinished_work(self.db):
                        self._approve_what_the_upgrade_held_back(session)
                caught_up = time.monotonic()
            self.traffic.idle.answer_warnings()
            self.github.outbox.deliver(self.webhook)
            faults = verdict.unfinished_work(self.db) + verdict.differences(self.db, self.github)
            faults += verdict.wrong_comment_counts(self.github, self.traffic)
            faults += verdict.wrong_sweeps(self.github, self.traffic.idle)
            if len(faults) < fewest:
                fewest, progressed = len(faults), time.monotonic()
            if not (faults or self.github.outbox.pending) or time.monotonic() - progressed > patience:
                break
            time.sleep(1 + len(faults) ** 0.5 / 5)
        self.wait_until_up()
        logs = "".join(service.log.read_text() for service in self.services)
        self.report.faults = faults + verdict.secrets_in(logs, self.github)
        self._count(round(time.monotonic() - began))

    def _approve_what_the_upgrade_held_back(self, session):
        """The upgrade's last step. The first release may have stopped before it read a maintainer's question."""
        for repository in session.scalars(select(Repository)).all():
            if awaits_approval(session, repository) and not repository.backfilling:
                self.report.counts["approvals of what the upgrade held back"] += 1
                approve(session, repository, "maintainer", system_clock())

    def _send(self, count):
        """Out of order, some twice, some failing in GitHub's sight, and some lost without a trace."""
        outbox, counts = self.github.outbox, self.report.counts
        for _ in range(count):
            self.traffic.idle.answer_warnings()
            self.in_transit += outbox.take()
            while len(self.in_transit) < 10:
                self.traffic.step()
                self.in_transit += outbox.take()
            delivery, fate = self.in_transit.pop(self.chance.randrange(10)), self.chance.random()
            counts["deliveries"] += 1
            if fate < 0.02:
                counts["deliveries lost for good"] += 1
            elif fate < 0.06:
                counts["deliveries dropped"] += 1
                outbox.send(delivery, lambda _: 0)
            elif outbox.send(delivery, self.webhook) != 202:
                counts["deliveries that met an outage"] += 1
            if fate > 0.9:
                counts["deliveries repeated"] += 1
                self.in_transit.append(delivery)
            time.sleep(0.02)

    def _kill_a_worker(self):
        self._kill(self.chance.choice(self.services[1:]))

    def _kill_the_server(self):
        self._kill(self.services[0])

    def _kill(self, service):
        self.report.counts["kill -9 of a server or worker"] += 1
        service.kill()
        service.start()

    def _crash_postgres(self):
        self._stop_postgres(signal.SIGKILL)

    def _restart_postgres(self):
        self._stop_postgres(signal.SIGINT)

    def _stop_postgres(self, how):
        """We hold the embedded cluster, and so start it again."""
        self.report.counts["Postgres restarts"] += 1
        self.stopped_postgres = postmaster(self.data)
        os.kill(self.stopped_postgres, how)

    def _fill_the_disk(self):
        self.report.counts["times that the disk was full"] += 1
        ballast = self.disk / "ballast"
        with ballast.open("wb", buffering=0) as file:
            for _ in range(SENT_ON_A_FULL_DISK):
                _fill(file)
                self._send(1)
        ballast.unlink()

    def _count(self, seconds):
        counts, requests = self.report.counts, list(self.github.requests)
        posts = [r for r in requests if r.method == "POST" and r.path.endswith("/comments")]
        counts["GitHub's 5xx answers"] = sum((r.status or 0) >= 500 for r in requests)
        counts["GitHub's timeouts"] = sum(r.status == 0 for r in requests)
        counts["GitHub's rate limits"] = sum(r.status in (403, 429) for r in requests)
        counts["comments posted without a good answer"] = sum(r.status != 201 for r in posts)
        counts["issues due a comment"] = len(self.traffic.due)
        counts["issues and pull requests due to be closed"] = len(self.traffic.idle.abandoned)
        counts["came back after their warning"] = len(self.traffic.idle.returned)
        counts["comments posted twice, then removed"] = sum(
            r.method == "DELETE" and "/comments/" in r.path and r.status == 204 for r in requests
        )
        counts["seconds to recover"] = seconds
