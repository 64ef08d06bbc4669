import asyncio
import hashlib
import hmac
import json
import socket
from urllib.parse import urlencode, urlsplit

import httpx
import pytest
from sqlalchemy import func, select, text

from app.domain import burst
from app.runtime import Runtime
from app.store.database import Database
from app.store.tables.ledger import Delivery


def post(world, body, event="issues", guid="1", secret=None, **headers):
    digest = hmac.new((secret or world.github.webhook_secret).encode(), body, hashlib.sha256).hexdigest()
    headers = {
        "X-GitHub-Event": event,
        "X-GitHub-Delivery": guid,
        "X-Hub-Signature-256": f"sha256={digest}",
    } | headers
    return world.http.post(
        "/webhook", content=body, headers={k: v for k, v in headers.items() if v is not None}
    )


def stored(world):
    with world.db.transaction() as session:
        jobs = session.scalar(text("SELECT count(*) FROM procrastinate_jobs"))
        return session.scalar(select(func.count()).select_from(Delivery)), jobs


@pytest.fixture
def opened(github, repo):
    repo.open_issue("Hello", "World")
    return github.outbox.take()[-1]


def test_a_delivery_is_stored_with_its_job_and_a_redelivery_adds_nothing(world, opened):
    assert world.post(opened) == 202
    assert stored(world) == (1, 1)
    world.settle()
    before = stored(world)
    assert world.post(opened) == 202
    assert stored(world) == before


def test_deliveries_that_come_together_share_a_commit_and_each_gets_its_own_answer(world, opened):
    async def together(*changes):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(world.http.app)) as client:
            return await asyncio.gather(
                *(
                    client.post("http://x/webhook", content=opened.body, headers=opened.headers | change)
                    for change in changes
                )
            )

    guids = [{"X-GitHub-Delivery": guid} for guid in ("b", "", "a", "b")]
    answers = asyncio.run(together(*guids, {"X-Hub-Signature-256": "sha256=0"}))
    assert [answer.status_code for answer in answers] == [202, 400, 202, 202, 401]
    assert [answers[k].json()["detail"] for k in (0, 2, 3)] == ["Accepted.", "Accepted.", "Already received."]
    with world.db.transaction() as session:
        rows = session.execute(
            text("SELECT guid, payload, CAST(xmin AS text) FROM deliveries ORDER BY id")
        ).all()
    assert rows == [("b", opened.body, rows[0][2]), ("a", opened.body, rows[0][2])]
    assert stored(world) == (2, 2)


def test_only_a_burst_of_signed_deliveries_makes_the_servers_own_worker_pause(world, opened):
    def pause_after(count, **options):
        for guid in range(count):
            post(world, opened.body, guid=str(guid), **options)
        return world.runtime.burst.pause(world.clock())

    assert pause_after(burst.DELIVERIES, secret="another") == 0
    assert pause_after(burst.DELIVERIES - 1) == 0
    assert pause_after(1) == 1
    world.clock.advance(seconds=1)
    assert pause_after(1) == 0


def test_githubs_own_test_vector_is_accepted_as_signed(world, settings, db):
    secret = {"github_webhook_secret": "It's a Secret to Everybody"}
    world.http.app.state.runtime = Runtime(type(settings)(**dict(settings) | secret), db)
    signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    answer = post(world, b"Hello, World!", **{"X-Hub-Signature-256": signature})
    assert (answer.status_code, answer.json()["detail"][:20]) == (400, "The body is not JSON")


@pytest.mark.parametrize("signature", [None, "", "sha256=" + "0" * 64, "sha1=abc", "sha256=é".encode()])
def test_a_wrong_or_missing_signature_gets_401_before_the_body_is_read_as_json(world, signature):
    assert post(world, b"not json", **{"X-Hub-Signature-256": signature}).status_code == 401
    assert stored(world) == (0, 0)


def test_with_no_secret_everything_gets_401(world, settings, db, opened):
    world.http.app.state.runtime = Runtime(settings.model_copy(update={"github_webhook_secret": None}), db)
    digest = hmac.new(b"", opened.body, hashlib.sha256).hexdigest()
    assert post(world, opened.body, **{"X-Hub-Signature-256": f"sha256={digest}"}).status_code == 401


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "not JSON"),
        (b"\xff\xfe\xfd", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[]", "not an object"),
        (b"{}", "lacks the field 'action'"),
        (b'{"action": "opened"}', "lacks the field 'issue'"),
        (b'{"action": "opened", "issue": 7}', "wrong type"),
        (b'{"action": [], "issue": {}}', "wrong type"),
    ],
    ids=range(8),
)
def test_a_body_that_is_no_event_gets_400_with_the_cause(world, body, cause):
    answer = post(world, body)
    assert answer.status_code == 400
    assert cause in answer.json()["detail"]


@pytest.mark.parametrize("header", ["X-GitHub-Event", "X-GitHub-Delivery"])
def test_a_missing_header_is_named(world, opened, header):
    answer = post(world, opened.body, **{header: None})
    assert (answer.status_code, header in answer.json()["detail"]) == (400, True)


def test_unknown_events_unknown_actions_and_issue_events_of_pull_requests_get_2xx_and_no_work(world, opened):
    pull = opened.payload | {"issue": opened.payload["issue"] | {"pull_request": {"url": "x"}}}
    assert post(world, b'{"zen": "Hi"}', "ping").status_code == 202
    assert post(world, opened.body, "sponsorship").status_code == 202
    assert post(world, json.dumps(opened.payload | {"action": "levitated"}).encode()).status_code == 202
    assert post(world, json.dumps(pull).encode()).status_code == 202
    assert stored(world) == (0, 0)


def test_a_form_encoded_delivery_is_read(world, opened):
    form = urlencode({"payload": opened.body}).encode()
    assert post(world, form, **{"Content-Type": "application/x-www-form-urlencoded"}).status_code == 202
    assert stored(world) == (1, 1)


def test_without_postgres_the_answer_is_503(world, settings, opened, tmp_path):
    world.http.app.state.runtime = Runtime(settings, Database(f"host={tmp_path}"))
    assert world.post(opened) == 503
    assert post(world, opened.body, secret="another").status_code == 401


def test_a_delivery_is_accepted_after_postgres_dropped_the_idle_connections(world, opened):
    assert post(world, opened.body, guid="before").status_code == 202
    with world.db.transaction() as session:
        ended = session.scalars(
            text("""
                SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
                WHERE datname = current_database() AND pid <> pg_backend_pid() AND query LIKE '%WITH stored%'
            """)
        ).all()
    assert set(ended) == {True}
    assert post(world, opened.body, guid="after").json() == {"detail": "Accepted."}
    assert stored(world) == (2, 2)


def test_a_body_past_25_mb_is_refused_without_being_sent(site):
    with socket.create_connection(("127.0.0.1", urlsplit(site).port), timeout=20) as connection:
        connection.sendall(b"POST /webhook HTTP/1.1\r\nHost: x\r\nContent-Length: 26214401\r\n\r\n")
        assert connection.recv(200).startswith(b"HTTP/1.1 413")
