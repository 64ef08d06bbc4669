"""Signing a person in with GitHub, and asking with their own token what they may see.

A browser is waiting on each call, so none is retried. Each raises `Failure` if GitHub gives no usable answer.
"""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any
from urllib.parse import quote, urlencode

import httpx

from app.domain.credentials import AppCredentials
from app.domain.errors import Failure
from app.settings import Settings

_HEADERS = {
    "Accept": "application/vnd.github+json",
    "User-Agent": "samecause",
    "X-GitHub-Api-Version": "2022-11-28",
}
_TRIAGE_OR_MORE = ("triage", "push", "maintain", "admin")
_REFUSALS = {
    "bad_verification_code": "GitHub did not accept the sign-in code. Please try again.",
    "bad_refresh_token": "The sign-in has expired.",
    "unverified_user_email": "GitHub wants you to verify your email address first.",
}
_MISTAKES = {
    "incorrect_client_credentials": "GitHub refuses the App's client ID or client secret.",
    "redirect_uri_mismatch": "This server's /login/callback is not among the App's callback URLs on GitHub.",
}


class Revoked(Exception):
    """GitHub does not, or does no longer, vouch for this person."""


@dataclass(frozen=True)
class UserToken:
    access: str = field(repr=False)
    refresh: str | None = field(repr=False)
    life: timedelta | None
    """None if the App has opted out of expiring tokens."""


@dataclass(frozen=True)
class User:
    id: int
    login: str


@dataclass(frozen=True)
class Rights:
    """GitHub's ids of repositories."""

    readable: frozenset[int]
    triageable: frozenset[int]


def authorize_url(
    settings: Settings, credentials: AppCredentials, callback: str, state: str, verifier: str
) -> str:
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
    query = {
        "client_id": credentials.client_id,
        "redirect_uri": callback,
        "state": state,
        "code_challenge": challenge,
        "code_challenge_method": "S256",
    }
    return f"{settings.github_web_url}/login/oauth/authorize?{urlencode(query)}"


def exchange_code(
    settings: Settings, credentials: AppCredentials, code: str, callback: str, verifier: str
) -> UserToken:
    return _ask_for_token(settings, credentials, code=code, redirect_uri=callback, code_verifier=verifier)


def renew_token(settings: Settings, credentials: AppCredentials, refresh: str) -> UserToken:
    """Both of the old tokens stop working."""
    return _ask_for_token(settings, credentials, grant_type="refresh_token", refresh_token=refresh)


def read_user(settings: Settings, token: str) -> User:
    with connect(settings, token) as http:
        user = _checked(http.get("/user")).json()
        return User(int(user["id"]), str(user["login"]))


def read_rights(settings: Settings, token: str, installed: Sequence[str], followed: Sequence[str]) -> Rights:
    """The App's repositories that the person has been given access to, and those of `followed` that they see.

    Both lists hold names. `installed` is only needed for a server that cannot list a person's installations.
    """
    with connect(settings, token) as http:
        repositories = []
        first = http.get("/user/installations?per_page=100")
        if first.status_code == 404:
            followed = [*installed, *followed]
        else:
            for installation in _items(http, first, "installations"):
                page = http.get(f"/user/installations/{int(installation['id'])}/repositories?per_page=100")
                if not _is_hidden(page):
                    repositories += list(_items(http, page, "repositories"))
        for name in followed:
            if not _is_hidden(reply := http.get(f"/repos/{quote(name)}", follow_redirects=True)):
                repositories.append(_checked(reply).json())
        return Rights(
            readable=frozenset(int(each["id"]) for each in repositories),
            triageable=frozenset(
                int(each["id"])
                for each in repositories
                if any((each.get("permissions") or {}).get(right) for right in _TRIAGE_OR_MORE)
            ),
        )


@contextmanager
def connect(settings: Settings, token: str | None = None) -> Iterator[httpx.Client]:
    """A connection to the API, on which a broken or senseless answer is a `Failure`."""
    headers = {**_HEADERS, "Authorization": f"Bearer {token}"} if token else _HEADERS
    try:
        with httpx.Client(base_url=settings.github_api_url, headers=headers, timeout=10) as http:
            yield http
    except httpx.HTTPError as error:
        raise Failure(f"GitHub did not answer ({type(error).__name__}). Try again in a minute.") from None
    except (ValueError, LookupError, TypeError):
        raise Failure("GitHub's answer made no sense. Check the SAMECAUSE_GITHUB_*_URL settings.") from None


def _ask_for_token(settings: Settings, credentials: AppCredentials, **grant: str) -> UserToken:
    form = {"client_id": credentials.client_id, "client_secret": credentials.client_secret, **grant}
    with connect(settings) as http:
        url = f"{settings.github_web_url}/login/oauth/access_token"
        reply = http.post(url, data=form, headers={"Accept": "application/json"})
        if reply.status_code not in (200, 400, 401):
            raise Failure(f"GitHub answered the sign-in with status {reply.status_code}.")
        answer = reply.json()
        # A refusal comes with status 200.
        if "error" in answer:
            if answer["error"] in _REFUSALS:
                raise Revoked(_REFUSALS[answer["error"]])
            raise Failure(_MISTAKES.get(answer["error"], f"GitHub refused the sign-in: {answer['error']}."))
        life = timedelta(seconds=int(answer["expires_in"])) if answer.get("expires_in") else None
        return UserToken(answer["access_token"], answer.get("refresh_token"), life)


def _items(http: httpx.Client, page: httpx.Response, key: str) -> Iterator[dict[str, Any]]:
    while True:
        yield from _checked(page).json()[key]
        if "next" not in page.links:
            return
        following = page.url.join(page.links["next"]["url"])
        if (following.scheme, following.netloc) != (page.url.scheme, page.url.netloc):
            raise Failure("GitHub's next page is on another host, where the token may not go.")
        page = http.get(following)


def _is_hidden(reply: httpx.Response) -> bool:
    """A 403 is a suspension or a single sign-on that has lapsed, unless it is a rate limit."""
    limited = (
        "retry-after" in reply.headers
        or reply.headers.get("x-ratelimit-remaining") == "0"
        or (reply.status_code == 403 and "rate limit" in reply.text.lower())
    )
    return reply.status_code in (404, 451) or (reply.status_code == 403 and not limited)


def _checked(reply: httpx.Response) -> httpx.Response:
    if reply.status_code == 401:
        raise Revoked("GitHub does not accept the sign-in. Please try again.")
    if reply.status_code != 200:
        raise Failure(f"GitHub answered {reply.url.path} with status {reply.status_code}.")
    return reply
