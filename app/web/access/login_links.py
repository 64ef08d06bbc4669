"""One-time sign-in links for the admin, made by someone who can already reach the database."""

from urllib.parse import urlencode

from app.runtime import Runtime
from app.store.credentials import load_credentials
from app.store.sessions import make_link_token


def announce(runtime: Runtime, base_url: str) -> str | None:
    """What `serve` prints. None once there is another way in, so that logs stay free of links."""
    with runtime.db.transaction() as session:
        credentials = load_credentials(session, runtime.settings)
    if runtime.settings.admin_token or (credentials and credentials.client_id and credentials.client_secret):
        return None
    return f"Sign in as the admin with this link, which works once:\n{login_link(runtime, base_url)}"


def login_link(runtime: Runtime, base_url: str, destination: str | None = None) -> str:
    with runtime.db.transaction() as session:
        token = make_link_token(session, runtime.clock())
    query = {"next": destination, "token": token} if destination else {"token": token}
    return f"{base_url.rstrip('/')}/login/link?{urlencode(query, safe='/')}"
