"""One-time sign-in links for the admin, made by someone who can already reach the database."""

from app.runtime import Runtime
from app.store.credentials import load_credentials
from app.store.sessions import make_link_token


def announce(runtime: Runtime, base_url: str) -> str | None:
    """A link for `serve` to print. None once there is another way in, so that logs stay free of links."""
    with runtime.db.transaction() as session:
        credentials = load_credentials(session, runtime.settings)
    if runtime.settings.admin_token or (credentials and credentials.client_id and credentials.client_secret):
        return None
    return login_link(runtime, base_url)


def login_link(runtime: Runtime, base_url: str) -> str:
    with runtime.db.transaction() as session:
        token = make_link_token(session, runtime.clock())
    return f"{base_url.rstrip('/')}/login/link?token={token}"
