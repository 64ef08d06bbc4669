"""The web application, put together from its routes and served on a socket."""

import gc
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from threading import Thread

import uvicorn
from fastapi import FastAPI
from fastapi.routing import iter_route_contexts
from fastapi.staticfiles import StaticFiles

from app import dashboard
from app.answers.folders import MAX_ARCHIVE
from app.domain.errors import Failure
from app.mcp import route as mcp_route
from app.runtime import Runtime
from app.web import health, setup, webhook
from app.web.access import account, sign_in
from app.web.access.rules import rule_of
from app.web.error_pages import add_error_pages
from app.web.protection import MAX_BODY, MEGABYTE, BodyLimit, SecurityHeaders
from app.web.rendering import STATIC_FOLDER

ANY_ADDRESS = ("0.0.0.0", "::")
# GitHub sends no larger event.
MAX_WEBHOOK_BODY = 25 * MEGABYTE


def create_app(runtime: Runtime) -> FastAPI:
    # FastAPI's own documentation pages are public and load scripts from other hosts.
    app = FastAPI(title="Samecause", version=version("samecause"), openapi_url=None)
    app.state.runtime = runtime
    for module in (health, sign_in, account, setup, dashboard, mcp_route):
        app.include_router(module.router)
    require_rules(app)
    # Its signature is its rule. FastAPI's routers and dependencies would add a tenth to each delivery's time.
    app.router.routes.insert(0, webhook.route)
    app.mount("/static", StaticFiles(directory=STATIC_FOLDER))
    add_error_pages(app)
    larger = {"/webhook": MAX_WEBHOOK_BODY, "/api/repos/[^/]+/[^/]+/docs": MAX_ARCHIVE}
    app.add_middleware(BodyLimit, default=MAX_BODY, by_path=larger)
    app.add_middleware(SecurityHeaders)
    return app


def require_rules(app: FastAPI) -> None:
    """A route whose author forgot its rule would be public, so the server does not start with one."""
    for route in iter_route_contexts(app.routes):
        dependant = getattr(route, "dependant", None)
        if dependant is None or rule_of(dependant) is None:
            raise RuntimeError(f"The route {route.path} has no access rule.")


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Failure(
            f"Cannot listen on {host} port {port} ({error.strerror}). Choose with --host and --port."
        ) from None
    # Accepted connections inherit this; without it each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def local_url(host: str, port: int) -> str:
    name = "localhost" if host in ANY_ADDRESS else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"


def web_server(runtime: Runtime) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(runtime),
        log_config=None,
        # Addresses hold sign-in codes.
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=10,
    )
    # What is loaded by now stays for good, and looking through it for garbage would stall a page now and then.
    gc.freeze()
    return uvicorn.Server(config)


@contextmanager
def serving_in_background(runtime: Runtime, listener: socket.socket) -> Iterator[None]:
    """Usable at once: requests wait in the socket's backlog until the server is up."""
    server = web_server(runtime)
    thread = Thread(target=server.run, args=([listener],), name="web", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
