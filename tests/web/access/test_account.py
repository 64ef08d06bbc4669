import re

from app.store.sessions import end_user_sessions
from app.web.access.login_links import login_link
from tests.browser import serving
from tests.web.access.people import admin, csrf, is_signed_in, signed_in, visitor, with_settings


def others_listed(client):
    return re.findall(r'name="only" value="(\d+)"', client.get("/account").text)


def test_a_session_ends_after_a_week_unused(site, runtime, clock):
    client = admin(site, runtime)
    clock.advance(days=7, seconds=1)
    assert not is_signed_in(client)


def test_a_session_in_use_ends_after_thirty_days(site, runtime, clock):
    client = admin(site, runtime)
    for _ in range(5):
        clock.advance(days=5, hours=23)
        assert is_signed_in(client)
    clock.advance(days=1)
    assert not is_signed_in(client)


def test_people_see_and_end_only_their_own_sessions(site, runtime, github):
    laptop, phone, tablet = (signed_in(site, github, "reader") for _ in range(3))
    other = signed_in(site, github, "maintainer")
    tablet_id, _ = others_listed(laptop)
    assert others_listed(other) == []

    other.post("/account/sessions/end", data={"csrf_token": csrf(other), "only": tablet_id})
    assert is_signed_in(tablet)
    laptop.post("/account/sessions/end", data={"csrf_token": csrf(laptop), "only": tablet_id})
    assert (is_signed_in(tablet), is_signed_in(phone)) == (False, True)
    laptop.post("/account/sessions/end", data={"csrf_token": csrf(laptop)})
    assert [is_signed_in(client) for client in (laptop, phone, other)] == [True, False, True]


def test_the_admin_can_end_anybodys(site, runtime, github):
    person, owner = signed_in(site, github, "reader"), admin(site, runtime)
    owner.post("/account/sessions/end", headers={"X-CSRF-Token": csrf(owner)})
    assert (is_signed_in(person), is_signed_in(owner)) == (False, True)


def test_ending_a_users_sessions_spares_the_others(site, runtime, github):
    clients = [signed_in(site, github, login) for login in ("reader", "reader", "maintainer")]
    with runtime.db.transaction() as session:
        end_user_sessions(session, github.user_id("reader"))
    assert [is_signed_in(client) for client in clients] == [False, False, True]


def test_changing_the_admin_token_ends_the_sessions_that_it_opened(site, runtime):
    by_token, by_link = admin(site, runtime), visitor(site)
    by_link.get(login_link(runtime, site))
    with serving(with_settings(runtime, admin_token="another-admin-token-of-some-length")) as restarted:
        by_token.base_url = by_link.base_url = restarted
        assert (is_signed_in(by_token), is_signed_in(by_link)) == (False, True)
