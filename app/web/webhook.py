"""`POST /webhook`: check the signature, store the delivery with its job, and answer."""

import hashlib
import hmac
import logging
from urllib.parse import parse_qs

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from sqlalchemy.exc import InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect

from app.domain.errors import UserError
from app.events.deliveries import accept_delivery
from app.runtime import Runtime
from app.web.access.rules import Public

log = logging.getLogger(__name__)
router = APIRouter()

MAX_HEADER = 200


@router.post("/webhook", dependencies=[Public], include_in_schema=False)
async def webhook(request: Request) -> JSONResponse:
    try:
        body = await request.body()
    except ClientDisconnect:
        return JSONResponse({"detail": "The body was cut short."}, 400)
    status, detail = await run_in_threadpool(_receive, request.app.state.runtime, request.headers, body)
    return JSONResponse({"detail": detail}, status)


def _receive(runtime: Runtime, headers: Headers, body: bytes) -> tuple[int, str]:
    try:
        credentials = runtime.credentials()
        configured = runtime.settings.github_webhook_secret
        secret = credentials.webhook_secret if credentials else configured and configured.get_secret_value()
        if not secret:
            return 401, "No webhook secret is set here, so no delivery can be trusted."
        if not _is_signed(secret, body, headers.get("x-hub-signature-256", "")):
            return (
                401,
                "The X-Hub-Signature-256 header is missing, or was not made with this server's secret.",
            )
        event, guid = _required(headers, "X-GitHub-Event"), _required(headers, "X-GitHub-Delivery")
        return 202, accept_delivery(runtime, guid, event, _json_of(headers, body))
    except UserError as error:
        return 400, str(error)
    except (OperationalError, InterfaceError, PoolTimeout):
        log.warning("A webhook was refused, as Postgres is not answering. Catch-up will fetch it later.")
        return 503, "The database is not answering."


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
