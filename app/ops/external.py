"""Checks the server that DATABASE_URL names, and says what is wrong without showing its password."""

import re

import psycopg
from psycopg.conninfo import conninfo_to_dict

from app.domain.errors import Failure, UserError
from app.ops.versions import MIN_POSTGRES, dotted

_EXAMPLE = "postgresql://USER:PASSWORD@HOST:5432/DATABASE"
_SQLALCHEMY_DRIVER = re.compile(r"^postgres(ql)?\+\w+://")
_ADVICE = {
    "password": "Check the user and the password.",
    "does not exist": "Create it, or correct DATABASE_URL.",
    "pg_hba.conf": "The server does not admit this user from this address.",
}


def checked_url(url: str) -> str:
    """`url` as libpq takes it, once its server has answered and is fit for use."""
    url = _SQLALCHEMY_DRIVER.sub("postgresql://", url.strip())
    place = _place(url)
    try:
        with psycopg.connect(url, connect_timeout=10) as connection:
            major = connection.info.server_version // 10_000
            encoding = connection.info.parameter_status("server_encoding")
    except psycopg.Error as error:
        reason = str(error).strip().partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:  ")
        advice = next(
            (advice for sign, advice in _ADVICE.items() if sign in reason),
            "Start that server, or unset DATABASE_URL to use the embedded Postgres.",
        )
        raise Failure(
            f"Cannot connect to the Postgres in DATABASE_URL ({place}): {reason}. {advice}"
        ) from None
    if (major,) < MIN_POSTGRES:
        raise Failure(f"DATABASE_URL names Postgres {major}, and {dotted(MIN_POSTGRES)} or newer is needed.")
    if encoding != "UTF8":
        raise Failure(
            f"The database in DATABASE_URL has the encoding {encoding}, which cannot hold all issues. "
            "Create one with `createdb --encoding UTF8 --template template0 NAME`."
        )
    return url


def _place(url: str) -> str:
    # libpq's own complaints quote the URL, and an unescaped password spills into the host or the port.
    malformed = UserError(
        f"DATABASE_URL is not a Postgres URL. It looks like {_EXAMPLE}, "
        "with any @ : / ? # % in the password percent-encoded."
    )
    try:
        parts = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    except (psycopg.Error, UnicodeError):
        raise malformed from None
    host, port, database = parts.get("host", ""), parts.get("port", ""), parts.get("dbname", "")
    if "@" in host + database or not re.fullmatch(r"[\d,]*", port):
        raise malformed
    return f"{host or 'local socket'}{':' if port else ''}{port}, database {database or 'unnamed'}"
