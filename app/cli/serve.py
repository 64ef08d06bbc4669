"""`samecause serve`"""

import socket
import sys
from contextlib import suppress
from typing import Annotated

import typer
import uvicorn

from app.domain.errors import Failure
from app.ops.boot import open_runtime
from app.ops.logs import configure_logging
from app.ops.secret_key import check_secret_key
from app.runtime import Runtime
from app.settings import load_settings
from app.web.access.login_links import announce
from app.web.app import create_app
from app.worker.runner import running_worker

app = typer.Typer()

ANY_ADDRESS = ("0.0.0.0", "::")


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")] = 8000,
) -> None:
    """Run the web server, the worker and the schedule. Without DATABASE_URL, run Postgres too."""
    settings = load_settings()
    configure_logging(settings, service=True)
    # A port that is taken is found out before Postgres starts.
    with _listen(host, port) as listener, open_runtime(settings) as runtime:
        check_secret_key(runtime)
        config = uvicorn.Config(
            create_app(runtime),
            log_config=None,
            # Addresses hold sign-in codes.
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=10,
        )
        greeting = _greeting(runtime, settings.public_url or _local_url(host, listener.getsockname()[1]))
        # Uvicorn raises the signal again once it has stopped, and being asked to stop is no failure.
        with running_worker(runtime), suppress(KeyboardInterrupt, SystemExit):
            print(greeting, file=sys.stderr, flush=True)
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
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


def _local_url(host: str, port: int) -> str:
    name = "localhost" if host in ANY_ADDRESS else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"


def _greeting(runtime: Runtime, url: str) -> str:
    credentials = runtime.credentials()
    lines = [f"Samecause is running at {url}"]
    if credentials is None:
        lines.append(
            f"There is no GitHub App yet. Sign in, and {url}/setup creates one or loads a sample repository.\n"
            "To use an App that you have, set SAMECAUSE_GITHUB_APP_ID, SAMECAUSE_GITHUB_PRIVATE_KEY_FILE and\n"
            "SAMECAUSE_GITHUB_WEBHOOK_SECRET."
        )
    elif credentials.webhook_secret is None:
        lines.append("No webhook secret is set, so every webhook is refused and new issues come by polling.")
    if sign_in := announce(runtime, url):
        lines.append(sign_in)
    return "\n" + "\n\n".join(lines) + "\n"
