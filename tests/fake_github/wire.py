"""HTTP for the fake: requests, replies, the route table and the server."""

import json
import re
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes
    caller: object = None
    status: int | None = None

    @property
    def json(self):
        return json.loads(self.body) if self.body else {}

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))

    @property
    def token(self):
        return self.headers.get("Authorization", "").partition(" ")[2]

    def __repr__(self):
        return f"<{self.method} {self.path} {self.status} {self.body[:200]!r}>"


@dataclass
class Reply:
    """A body of bytes is sent as it is, None as nothing, and anything else as JSON."""

    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)


class Refusal(Exception):
    """Raise it anywhere under a route to answer with one of GitHub's errors."""

    def __init__(self, status, message="Not Found", headers=None, **extra):
        self.reply = Reply({"message": message, "status": str(status), **extra}, status, headers or {})


class Routes:
    def __init__(self):
        self.table = []
        self.templates = []

    def __call__(self, method, template):
        """Register `handler(github, request, **parts)`. `{name}` is one path segment, `{name*}` the rest."""
        pattern = re.sub(r"\{(\w+)(\*?)\}", lambda m: f"(?P<{m[1]}>{'.+' if m[2] else '[^/]+'})", template)

        def register(handler):
            self.templates.append((method, template))
            self.table.append((method, re.compile(pattern), handler))
            return handler

        return register

    def find(self, method, path):
        for known, pattern, handler in self.table:
            if known == method and (match := pattern.fullmatch(path)):
                return handler, {name: unquote(part) for name, part in match.groupdict().items()}
        raise Refusal(404)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.answer(
            Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        )
        if reply is None:
            self.close_connection = True
            return
        content, headers = reply.body or b"", reply.headers
        if reply.body is not None and not isinstance(reply.body, bytes):
            content = json.dumps(reply.body).encode()
            headers = {"Content-Type": "application/json; charset=utf-8", **headers}
        self.send_response(reply.status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = _serve

    def handle(self):
        # Clients that time out or get killed hang up on us, which tests do on purpose.
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    """Serves `answer(request)`, which returns a Reply, or None to hang up."""

    request_queue_size = 128

    def __init__(self, answer, port):
        super().__init__(("127.0.0.1", port), _Handler)
        self.answer = answer
        self.url = f"http://127.0.0.1:{self.server_port}"
        self._connections = set()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def process_request(self, request, client_address):
        self._connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request):
        self._connections.discard(request)
        super().shutdown_request(request)

    def stop(self):
        self.shutdown()
        self.server_close()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
