"""Webhooks that the fake has made, until a test delivers or drops them."""

import hashlib
import hmac
import json
import threading
import uuid
from dataclasses import dataclass, field, replace
from datetime import datetime

import httpx


@dataclass(frozen=True)
class Delivery:
    event: str
    payload: dict = field(repr=False)
    secret: str = field(repr=False)
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))
    redelivery: bool = False

    @property
    def action(self):
        return self.payload.get("action")

    @property
    def name(self):
        """Such as `issues.opened`, or `push`."""
        return f"{self.event}.{self.action}" if self.action else self.event

    @property
    def body(self):
        return json.dumps(self.payload).encode()

    @property
    def headers(self):
        digest = hmac.new(self.secret.encode(), self.body, hashlib.sha256).hexdigest()
        return {
            "Content-Type": "application/json",
            "User-Agent": "GitHub-Hookshot/fake",
            "X-GitHub-Event": self.event,
            "X-GitHub-Delivery": self.guid,
            "X-Hub-Signature-256": f"sha256={digest}",
        }


@dataclass(frozen=True)
class Attempt:
    id: int
    delivery: Delivery
    at: datetime
    status: int  # 0: nobody answered


class Outbox:
    """`pending` is a plain list: reverse it, shuffle it or append to it to reorder or repeat deliveries.

    A `target` is a URL, or a function that takes a Delivery and returns the status that it got.
    """

    def __init__(self, github):
        self._github = github
        self._stopped = threading.Event()
        self._forwarder = None
        self._http = None
        self.pending = []
        self.attempts = []

    def add(self, event, payload):
        self.pending.append(Delivery(event, payload, self._github.webhook_secret))

    def take(self, name=None):
        """Remove and return what is pending, or only one event (`issues`) or action (`issues.opened`).

        GitHub keeps no record of what is taken, so unless the test sends it, it is lost for good.
        """
        with self._github.lock:
            taken = [each for each in self.pending if name in (None, each.event, each.name)]
            self.pending[:] = [each for each in self.pending if name not in (None, each.event, each.name)]
        return taken

    def drop(self, name=None):
        """Fail deliveries as if the server had been down: they are listed, and can be asked for again."""
        dropped = self.take(name)
        for delivery in dropped:
            self.send(delivery, lambda _: 0)
        return dropped

    def deliver(self, target):
        """Send everything that is pending, in order, and return the statuses."""
        return [self.send(delivery, target) for delivery in self.take()]

    def send(self, delivery, target):
        status = target(delivery) if callable(target) else self._post(delivery, target)
        with self._github.lock:
            self.attempts.append(Attempt(self._github.next_id(), delivery, self._github.now(), status))
        return status

    def redeliver(self, attempt):
        self.pending.append(replace(attempt.delivery, redelivery=True))

    def forward_to(self, target):
        """From now on, deliver in the background as GitHub does."""

        def forward():
            while not self._stopped.wait(0.01):
                self.deliver(target)

        self._forwarder = threading.Thread(target=forward, daemon=True)
        self._forwarder.start()

    def close(self):
        self._stopped.set()
        if self._forwarder:
            self._forwarder.join()
        if self._http:
            self._http.close()

    def _post(self, delivery, url):
        self._http = self._http or httpx.Client(timeout=10, trust_env=False)
        try:
            return self._http.post(url, content=delivery.body, headers=delivery.headers).status_code
        except httpx.TransportError:
            return 0
