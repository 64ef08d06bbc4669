"""Serving the web application on a socket."""

import gc
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import uvicorn

from app.domain.errors import Failure
from app.runtime import Runtime
from app.web.app import create_app

ANY_ADDRESS = ("0.0.0.0", "::")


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
