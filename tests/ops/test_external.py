import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from app.domain.errors import Failure, UserError
from app.ops.external import checked_url
from tests.processes import free_port


def test_a_good_url_passes(blank_database_url):
    assert checked_url(f" {blank_database_url}\n") == blank_database_url


@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+psycopg2"])
def test_an_unreachable_server_is_named_without_its_password(scheme):
    port = free_port()
    with pytest.raises(Failure) as refusal:
        checked_url(f"{scheme}://triage:swordfish@127.0.0.1:{port}/issues")
    message = str(refusal.value)
    assert f"(127.0.0.1:{port}, database issues): Connection refused. Start that server" in message
    assert "swordfish" not in message


@pytest.mark.parametrize(
    "url",
    [
        "mysql://triage:swordfish@127.0.0.1/issues",
        "sqlite:///swordfish.db",
        "postgresql://triage:my@swordfish@127.0.0.1/issues",
        "postgresql://triage:swordfish/1@127.0.0.1/issues",
        "postgresql://triage:swordfish%zz@127.0.0.1/issues",
    ],
)
def test_a_malformed_url_is_refused_without_its_password(url):
    with pytest.raises(UserError, match="not a Postgres URL") as refusal:
        checked_url(url)
    assert "swordfish" not in str(refusal.value)


def test_a_missing_database_is_named(postgres_url):
    with pytest.raises(Failure, match=r'database "nowhere" does not exist\. Create it'):
        checked_url(make_conninfo(postgres_url, dbname="nowhere"))


def test_a_database_that_is_not_utf8_is_refused(postgres_url):
    name = f"test_latin_{free_port()}"
    with psycopg.connect(postgres_url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
        try:
            with pytest.raises(Failure, match="the encoding LATIN1"):
                checked_url(make_conninfo(postgres_url, dbname=name))
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
