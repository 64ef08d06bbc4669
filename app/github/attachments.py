"""Logs that reporters attach. Their URLs come from strangers, so only GitHub's own hosts are ever asked."""

import re
import time

import httpx

from app.github.client import http
from app.github.errors import GitHubError, Invalid, Unavailable, error_for

MAX_BYTES = 2 * 2**20
MAX_REDIRECTS = 3
MAX_SECONDS = 10


def attachment_urls(text: str, web_url: str) -> list[str]:
    """The .txt and .log files that the text links on the configured GitHub, in order, each once."""
    name = r"(?!\.\.?/)[\w.-]{1,100}"
    pattern = (
        rf"{re.escape(web_url)}/(?:user-attachments|{name}/{name})/files/\d{{1,20}}/"
        r"(?:[\w.+@~-]|%(?!2f|5c)[0-9a-f]{2}){1,255}\.(?:txt|log)(?![\w/%-]|\.\w)"
    )
    return list(dict.fromkeys(re.findall(pattern, text, re.IGNORECASE | re.ASCII)))


def is_github_host(url: httpx.URL, web_url: str) -> bool:
    web = httpx.URL(web_url)
    if url.userinfo:
        return False
    if (url.scheme, url.host, url.port) == (web.scheme, web.host, web.port):
        return True
    # Enterprise Server keeps uploads on its `media` subdomain.
    own = url.host.endswith(".githubusercontent.com") or url.host == f"media.{web.host}"
    return own and url.scheme == "https" and url.port is None


def download(url: str, web_url: str) -> bytes:
    """With no token. `Unavailable` may pass; any other `GitHubError` will not."""
    deadline = time.monotonic() + MAX_SECONDS
    try:
        target = httpx.URL(url)
        for _ in range(MAX_REDIRECTS + 1):
            if not is_github_host(target, web_url):
                raise Invalid(f"The attachment is on {target.host}, which is not one of GitHub's hosts.")
            # Uncompressed, so that the limit holds for what is kept in memory.
            headers = {"Accept-Encoding": "identity"}
            with http().stream("GET", target, headers=headers, timeout=MAX_SECONDS / 2) as reply:
                if not reply.has_redirect_location:
                    return _read(reply, deadline)
                target = target.join(reply.headers["location"])
    except httpx.InvalidURL:
        raise Invalid("The attachment's URL is malformed.") from None
    except httpx.RequestError as error:
        raise Unavailable(f"The attachment could not be fetched ({type(error).__name__}).") from None
    raise GitHubError("The attachment redirects too often.")


def _read(reply: httpx.Response, deadline: float) -> bytes:
    if not reply.is_success:
        raise error_for("the request for an attachment", reply.status_code, None)
    if "html" in reply.headers.get("content-type", ""):
        raise Invalid("The attachment is behind a sign-in page.")
    content = bytearray()
    for chunk in reply.iter_raw():
        content += chunk
        if len(content) > MAX_BYTES:
            raise Invalid(f"The attachment is larger than the limit of {MAX_BYTES // 2**20} MB.")
        if time.monotonic() > deadline:
            raise Unavailable(f"The attachment took more than {MAX_SECONDS} s.")
    return bytes(content)
