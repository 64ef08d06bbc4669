"""`POST /webhook`: check the signature, store the delivery with its job, and answer."""

import hashlib
import hmac
import logging
from collections.abc import Sequence
from urllib.parse import parse_qs

from fastapi import Request
from fastapi.responses import JSONResponse
from sqlalchemy.exc import InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.routing import Route

from app.domain.errors import UserError
from app.events.deliveries import why_unwanted
from app.runtime import Runtime
from app.store.deliveries import Incoming, store_deliveries
from app.web.batches import Batches

log = logging.getLogger(__name__)

MAX_HEADER = 200

Post = tuple[Headers, bytes]
Answer = tuple[int, str]
"""A status, and what to tell GitHub's delivery log."""


async def _webhook(request: Request) -> JSONResponse:
    try:
        body = await request.body()
    except ClientDisconnect:
        return JSONResponse({"detail": "The body was cut short."}, 400)
    state = request.app.state
    if not hasattr(state, "deliveries"):
        state.deliveries = Batches[Post, Answer](lambda posts: _receive(state.runtime, posts))
    try:
        status, detail = await state.deliveries.submit((request.headers, body))
    except UserError as error:
        status, detail = 400, str(error)
    except (OperationalError, InterfaceError, PoolTimeout):
        log.warning("A webhook was refused, as Postgres is not answering. Catch-up will fetch it later.")
        status, detail = 503, "The database is not answering."
    return JSONResponse({"detail": detail}, status)


route = Route("/webhook", _webhook, methods=["POST"])


def _receive(runtime: Runtime, posts: Sequence[Post]) -> list[Answer | Exception]:
    """Nothing is answered with "Accepted" before it is committed."""
    credentials, configured = runtime.credentials(), runtime.settings.github_webhook_secret
    secret = credentials.webhook_secret if credentials else configured and configured.get_secret_value()
    if not secret:
        return [(401, "No webhook secret is set here, so no delivery can be trusted.")] * len(posts)
    answers: dict[int, Answer | Exception] = {}
    wanted: dict[int, Incoming] = {}
    for place, (headers, body) in enumerate(posts):
        try:
            checked = _check(runtime, secret, headers, body)
        except Exception as error:
            answers[place] = error
        else:
            if isinstance(checked, Incoming):
                wanted[place] = checked
            else:
                answers[place] = checked
    now = runtime.clock()
    new = store_deliveries(runtime.db, list(wanted.values()), now) if wanted else set()
    for place, delivery in wanted.items():
        runtime.burst.note_delivery(now)
        answers[place] = 202, "Accepted." if delivery.guid in new else "Already received."
        new.discard(delivery.guid)
    return [answers[place] for place in range(len(posts))]


def _check(runtime: Runtime, secret: str, headers: Headers, body: bytes) -> Incoming | Answer:
    if not _is_signed(secret, body, headers.get("x-hub-signature-256", "")):
        return 401, "The X-Hub-Signature-256 header is missing, or was not made with this server's secret."
    event, guid = _required(headers, "X-GitHub-Event"), _required(headers, "X-GitHub-Delivery")
    payload = _json_of(headers, body)
    why = why_unwanted(runtime.settings, event, payload)
    return (202, why) if why else Incoming(guid, event, payload)


def _is_signed(secret: str, body: bytes, signature: str) -> bool:
    expected = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    return hmac.compare_digest(expected.encode(), signature.encode())


def _required(headers: Headers, name: str) -> str:
    value = headers.get(name, "")
    if not 0 < len(value) <= MAX_HEADER or not value.isprintable():
        raise UserError(f"The {name} header is missing or malformed.")
    return value


def _json_of(headers: Headers, body: bytes) -> bytes:
    """A hook sends its JSON bare, or in a form's field."""
    is_form = headers.get("content-type", "").lower().startswith("application/x-www-form-urlencoded")
    if not is_form or body.lstrip().startswith(b"{"):
        return body
    fields = parse_qs(body.decode("utf-8", "replace"))
    if "payload" not in fields:
        raise UserError("The form has no `payload` field.")
    return fields["payload"][0].encode()
