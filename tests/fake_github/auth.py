"""Who is calling the fake, and what they may reach."""

import functools
import secrets
import time
from dataclasses import dataclass
from datetime import datetime, timedelta

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.fake_github.wire import Refusal


@dataclass(frozen=True)
class Caller:
    kind: str  # anonymous, app, installation or user
    login: str | None = None
    installation_id: int | None = None
    permissions: dict | None = None
    expires_at: datetime | None = None


@functools.cache
def key_pair():
    """The App's private key as PEM, and its public key. Made once a process, as that takes a while."""
    key = rsa.generate_private_key(65537, 2048)
    pem = key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )
    return pem.decode(), key.public_key()


def issue_token(github, prefix, lifetime, **caller):
    token = f"{prefix}_{secrets.token_urlsafe(30)}"
    github.tokens[token] = Caller(**caller, expires_at=lifetime and github.now() + lifetime)
    return token


def installation_token(github, installation, permissions):
    caller = {"kind": "installation", "installation_id": installation.id, "permissions": permissions}
    return issue_token(github, f"ghs_{github.app_id}", timedelta(hours=1), login=github.bot, **caller)


def identify(github, request):
    if not request.token:
        return Caller("anonymous")
    if request.token.startswith("eyJ"):
        return _check_jwt(github, request)
    caller = github.tokens.get(request.token)
    if not caller or (caller.expires_at and caller.expires_at <= github.now()):
        raise Refusal(401, "Bad credentials")
    if caller.kind == "installation":
        if caller.installation_id not in github.installations:
            raise Refusal(401, "Bad credentials")
        if github.installations[caller.installation_id].suspended_at:
            raise Refusal(403, "This installation has been suspended")
    return caller


def _check_jwt(github, request):
    # JWTs are signed by the machine's clock, whatever time the test has set.
    try:
        claims = jwt.decode(
            request.token, key_pair()[1], ["RS256"], options={"require": ["iat", "exp", "iss"]}
        )
    except jwt.InvalidTokenError:
        raise Refusal(401, "A JSON web token could not be decoded") from None
    if not request.headers["Authorization"].startswith("Bearer "):
        raise Refusal(401, "Bad credentials")
    if claims["exp"] > time.time() + 600:
        raise Refusal(401, "'Expiration time' claim ('exp') is too far in the future")
    if claims["iss"] not in (str(github.app_id), github.client_id):
        raise Refusal(404, "Integration not found")
    return Caller("app")


def require(request, kind):
    if request.caller.kind != kind:
        raise Refusal(401, "Requires authentication")


def can_see(caller, repo):
    if not repo.private:
        return True
    if caller.kind == "installation":
        return is_installed(caller, repo)
    return caller.kind == "user" and caller.login in repo.roles


def is_installed(caller, repo):
    return repo.installation is not None and repo.installation.id == caller.installation_id


def authorize(caller, repo, needs):
    """`needs` is a permission, such as `issues=write`."""
    scope, level = needs.split("=")
    if caller.kind == "app":
        raise Refusal(401, "Bad credentials")
    if not can_see(caller, repo):
        raise Refusal(404)
    if level == "read" and not repo.private:
        return
    if caller.kind == "anonymous":
        raise Refusal(401, "Requires authentication")
    if caller.kind == "installation":
        granted = caller.permissions.get(scope) if is_installed(caller, repo) else None
        if granted not in (level, "write"):
            raise Refusal(
                403, "Resource not accessible by integration", {"X-Accepted-GitHub-Permissions": needs}
            )
    if level == "write" and repo.archived:
        raise Refusal(403, "Repository was archived so is read-only.")
