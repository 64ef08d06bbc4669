"""One-time sign-in links for the admin, made by someone who can already reach the database."""

from urllib.parse import urlencode

from app.runtime import Runtime
from app.store.sessions import make_link_token
from app.web.access.sign_in import sign_in_credentials


def announce(runtime: Runtime, base_url: str) -> str | None:
    """What `serve` prints. None once there is another way in, so that logs stay free of links."""
    if runtime.settings.admin_token or sign_in_credentials(runtime):
        return None
    return f"Sign in as the admin with this link, which works once:\n{login_link(runtime, base_url)}"


def login_link(runtime: Runtime, base_url: str, destination: str | None = None) -> str:
    with runtime.db.transaction() as session:
        token = make_link_token(session, runtime.clock())
    query = {"next": destination, "token": token} if destination else {"token": token}
    return f"{base_url.rstrip('/')}/login/link?{urlencode(query, safe='/')}"
