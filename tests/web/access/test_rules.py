"""Every route of the application, as each kind of visitor. A new route is walked without being listed here."""

import re
from dataclasses import dataclass

import pytest
from fastapi import APIRouter, FastAPI
from fastapi.routing import iter_route_contexts
from sqlalchemy import select, text

from app.server import create_app, require_rules
from app.store.tables.base import Base
from app.store.tables.index import StoredAnalysis
from app.web.access.rules import rule_of
from tests.web.access.people import admin, csrf, new_token, script, signed_in, visitor

PUBLIC = {
    *("GET /healthz", "HEAD /healthz", "POST /webhook"),
    *(
        "GET /login",
        "POST /login",
        "GET /login/link",
        "GET /login/github",
        "GET /login/callback",
        "POST /logout",
    ),
}
# These are POSTs only because a pasted log does not fit in an address.
READ_ONLY_POST = re.compile(r"/(try|issues|issues\.csv|issues/search)$")
FOR_ANYONE_SIGNED_IN = re.compile(r"/|/mcp|/api/(repos|docs|openapi\.json)")
ERROR = "codec.c:1:10: fatal error: zebrafish/frame.h: No such file or directory"
# What fills a route's address. Any other part is 1.
PARTS = {"owner": "acme", "number": 2, "judgement": "confirm", "tag": "v1.0.0", "pile": "unanswered"}
HIDDEN_WORDS = ("skunkworks", "unannounced")


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    rule: str

    def __str__(self):
        return f"{self.method} {self.path}"


def routes_of(app):
    return [
        Route(method, route.path, "public" if route.path == "/webhook" else rule_of(route.dependant))
        for route in iter_route_contexts(app.routes)
        if route.path != "/static"
        for method in sorted(route.methods)
    ]


class Walk:
    """Two private repositories share an error. The second's issue was linked to the first's while that was public."""

    def __init__(self, world, site):
        self.world, self.site, github = world, site, world.github
        self.hidden = github.repository("acme/skunkworks")
        self.hidden.grant("reader", "read")
        self.hidden.grant("helper", "triage")
        self.other = github.repository("acme/tool", private=True)
        self.other.grant("outsider", "admin")
        self.other.configure("similar: {also_search: [acme/skunkworks]}")
        world.settle()
        for repo in (self.hidden, self.other):
            repo.release(PARTS["tag"])
        for repo, title in ((self.hidden, "The unannounced codec"),) * 2 + ((self.other, "It fails"),) * 2:
            world.advance(minutes=1)
            issue = repo.open_issue(title, ERROR)
            world.settle()
        assert "acme/skunkworks" in issue.bot_comments[0]
        self.hidden.make_private()
        world.settle()
        with world.db.transaction() as session:
            self.fingerprint = session.scalar(select(StoredAnalysis.fingerprint))
        self.routes = routes_of(create_app(world.runtime))
        self.guarded = [route for route in self.routes if route.rule != "public"]

    def person(self, login):
        client = (
            admin(self.site, self.world.runtime)
            if login == "admin"
            else signed_in(self.site, self.world.github, login)
        )
        client.headers["X-CSRF-Token"] = csrf(client)
        return client

    def script(self, login, **wanted):
        return script(self.site, new_token(self.person(login), **wanted))

    def ask(self, client, route, name="skunkworks"):
        parts = {**PARTS, "name": name, "fingerprint": self.fingerprint}
        url = re.sub(r"\{(\w+)(?::path)?}", lambda part: str(parts.get(part[1], 1)), route.path)
        if route.method == "GET":
            return client.get(url)
        fields = {"try": {"body": ERROR}, "mode": {"mode": "live"}, "labels": {"label": "bug"}}.get(
            url.rpartition("/")[2]
        )
        fields = {"verb": "done"} if "/inbox/" in url else fields
        fields = fields or ({"q": ERROR} if READ_ONLY_POST.search(url) else {})
        return client.request(route.method, url, **{"json" if url.startswith("/api/") else "data": fields})

    def refusals(self, client, name="skunkworks"):
        """The status of each route that turned this visitor away. None of those may have changed anything."""
        refused, stored = {}, self.stored()
        for route in self.guarded:
            reply = self.ask(client, route, name)
            assert reply.status_code < 500, route
            sent_to_sign_in = reply.headers.get("location", "").startswith("/login")
            is_hidden = reply.status_code == 404 and "no such repository" in reply.text
            if reply.status_code in (401, 403) or is_hidden or sent_to_sign_in:
                refused[route] = 401 if sent_to_sign_in else reply.status_code
                assert not any(word in reply.text for word in HIDDEN_WORDS), route
            before, stored = stored, self.stored()
            if route in refused or route.rule == "reader":
                assert stored == before, route
        return refused

    def stored(self):
        # These two note their last use.
        tables = sorted({*Base.metadata.tables, "procrastinate_jobs"} - {"sessions", "personal_tokens"})
        rows = " UNION ALL ".join(f"SELECT row::text FROM {name} row" for name in tables)
        with self.world.db.transaction() as session:
            return session.scalar(
                text(f"SELECT md5(string_agg(row, '' ORDER BY row)) FROM ({rows}) all_rows")
            )

    def expect(self, **statuses):
        return {route: statuses[route.rule] for route in self.guarded if route.rule in statuses}


@pytest.fixture
def walk(world, site):
    return Walk(world, site)


def test_each_route_has_the_rule_that_its_address_calls_for(runtime):
    def wanted(route):
        if str(route) in PUBLIC:
            return "public"
        if "{owner}/{name}" in route.path:
            reads = route.method == "GET" or (route.method == "POST" and READ_ONLY_POST.search(route.path))
            # A built folder decides what the bot quotes, which triage rights on GitHub do not.
            return "reader" if reads else "writer" if route.path.endswith("/docs") else "triager"
        if route.path.startswith(("/account", "/api/account", "/setup/installed")):
            return "in_person"
        return "signed_in" if FOR_ANYONE_SIGNED_IN.fullmatch(route.path) else "admin"

    routes = routes_of(create_app(runtime))
    assert len(routes) > 50
    assert {str(route): route.rule for route in routes} == {str(route): wanted(route) for route in routes}


def test_every_button_of_a_repository_has_a_route_in_the_api(runtime):
    paths = {route.path for route in routes_of(create_app(runtime)) if route.rule in ("triager", "writer")}
    assert {path for path in paths if not path.startswith("/api/") and f"/api{path}" not in paths} == set()


def test_the_server_does_not_start_with_a_route_that_has_no_rule():
    app, outer, inner = FastAPI(openapi_url=None), APIRouter(), APIRouter()
    inner.get("/forgotten")(lambda: "secret")
    outer.include_router(inner, prefix="/nested")
    app.include_router(outer)
    with pytest.raises(RuntimeError, match="/nested/forgotten has no access rule"):
        require_rules(app)
    with pytest.raises(RuntimeError, match=r"/openapi\.json has no access rule"):
        require_rules(FastAPI())


def test_a_stranger_gets_nothing(walk, site):
    for headers in (
        {},
        {"Accept": "*/*"},
        {"Authorization": "Bearer wrong"},
        {"Cookie": "samecause_session=x"},
    ):
        assert walk.refusals(visitor(site, **headers)) == dict.fromkeys(walk.guarded, 401)


def test_a_reader_reads_and_changes_nothing(walk):
    assert walk.refusals(walk.person("reader")) == walk.expect(triager=403, writer=403, admin=403)


def test_triage_rights_are_enough_to_change_a_repository(walk):
    assert walk.refusals(walk.person("helper")) == walk.expect(writer=403, admin=403)


def test_a_personal_token_does_no_more_than_its_owner_and_manages_no_account_or_server(walk):
    never = {"in_person": 403, "admin": 403}
    read_only = walk.expect(triager=403, writer=403, **never)
    assert walk.refusals(walk.script("admin")) == read_only
    assert walk.refusals(walk.script("reader", can_write=True)) == read_only
    hidden = walk.expect(reader=404, triager=404, writer=404, **never)
    assert walk.refusals(walk.script("outsider", can_write=True)) == hidden
    assert walk.refusals(walk.script("maintainer", can_write=True)) == walk.expect(**never)


def test_a_maintainer_of_another_repository_cannot_tell_that_it_exists(walk):
    outsider = walk.person("outsider")
    assert walk.refusals(outsider) == walk.expect(reader=404, triager=404, writer=404, admin=403)
    for route in walk.expect(reader=404, triager=404, writer=404):
        assert walk.ask(outsider, route).text == walk.ask(outsider, route, "never-existed").text


def test_nor_do_their_own_pages_show_it(walk):
    def telling(client):
        pages = [route for route in walk.guarded if route.rule in ("signed_in", "reader")]
        replies = {str(route): walk.ask(client, route, "tool").text for route in pages}
        # Their own config holds the name, and a name that never existed gets this notice too.
        replies = {
            route: reply.replace("acme/skunkworks is not searched", "") for route, reply in replies.items()
        }
        return [route for route, reply in replies.items() if any(word in reply for word in HIDDEN_WORDS)]

    assert telling(walk.person("outsider")) == []
    assert {"GET /", "GET /repos/{owner}/{name}/issues/{number}"} <= set(telling(walk.person("admin")))


def test_the_admin_may_do_everything_and_with_the_token_needs_no_csrf(walk, site, runtime):
    # Loading the sample has its own test, and is slow.
    walk.guarded = [route for route in walk.guarded if route.path != "/setup/sample"]
    assert walk.refusals(walk.person("admin")) == {}
    token = runtime.settings.admin_token.get_secret_value()
    assert walk.refusals(visitor(site, Authorization=f"Bearer {token}")) == {}


def test_a_cookie_changes_nothing_without_its_own_csrf_token(walk):
    client, other = walk.person("admin"), walk.person("admin")
    walk.guarded = [route for route in walk.guarded if route.method != "GET" and route.rule != "reader"]
    client.headers["X-CSRF-Token"] = other.headers["X-CSRF-Token"]
    assert walk.refusals(client) == dict.fromkeys(walk.guarded, 403)
    del client.headers["X-CSRF-Token"]
    assert walk.refusals(client) == dict.fromkeys(walk.guarded, 403)
