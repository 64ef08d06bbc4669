"""The inbox and its drafts, over HTTP and in Chromium."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from app.inbox import listing
from app.store.tables.ledger import CandidateRow, DecisionRow
from app.web.access.login_links import login_link
from tests import reports
from tests.browser import watched_page
from tests.processes import eventually
from tests.web.access.people import csrf, signed_in

BASE = "/repos/acme/widgets"
expect.set_options(timeout=20_000)


@pytest.fixture
def drafting(world, repo, earlier):
    earlier.comment("Thanks, we are on it.", by="maintainer")
    repo.configure("mode: draft")
    world.settle()


@pytest.fixture
def instruct(client):
    def post(issue, verb, status=200, query=None, **fields):
        reply = client.post(f"/api{BASE}/inbox/{issue.number}", json={"verb": verb, **fields}, params=query)
        assert reply.status_code == status, reply.text
        return reply.json()

    return post


def listed(api, view="new"):
    return {row["issue"]["number"]: row["back_because"] for row in api("/inbox", view=view)["items"]}


def outcomes(api, issue):
    return [one["outcome"] for one in api(f"/issues/{issue.number}")["triage"]["candidates"]]


def test_an_issue_waits_until_someone_takes_it_up_and_returns_when_it_needs_them(
    world, repo, drafting, api, instruct
):
    asked, snoozed, answered, failing = (repo.open_issue(f"Idea number {k}", "") for k in range(4))
    repo.open_issue("A note to ourselves", "", by="maintainer")
    answered.comment("No, sorry.", by="maintainer")
    world.settle()
    assert set(listed(api)) == {asked.number, snoozed.number, failing.number}

    preview = instruct(asked, "ask", query={"preview": True}, body="Which version?", add=["needs-info"])
    assert [(w["kind"], w["body"]) for w in preview["writes"]] == [
        ("post_comment", "Which version?"),
        ("add_label", None),
    ]
    assert world.actions(asked) == []
    instruct(asked, "ask", body="Which version?")
    instruct(snoozed, "snooze", days=2)
    instruct(failing, "close", reason="not_planned")
    assert (listed(api), list(listed(api, "snoozed"))) == ({}, [snoozed.number])

    world.github.faults.fail(method="PATCH", path=f"/issues/{failing.number}$", status=422)
    world.settle(within=10)
    world.advance(days=3)
    asked.comment("Version 2.", by="reporter")
    world.settle()
    assert listed(api) == {
        asked.number: "The reporter replied",
        snoozed.number: "Its snooze is over",
        failing.number: "A write was not made",
    }


def test_a_label_that_fails_after_the_issue_was_marked_done_brings_it_back(world, earlier, api, instruct):
    world.github.faults.fail(method="POST", path="/labels$", status=403)
    instruct(earlier, "labels", add=["bug"])
    instruct(earlier, "done")
    world.settle(within=10)
    assert listed(api) == {earlier.number: "A write was not made"}
    instruct(earlier, "done")
    assert listed(api) == {}


def test_a_full_inbox_says_so_and_takes_in_an_older_issue_for_each_that_is_handled(
    world, repo, drafting, api, client, instruct, monkeypatch
):
    monkeypatch.setattr(listing, "MOST_NEW", 2)
    oldest, middle, newest = (repo.open_issue(f"Idea number {k}", "") for k in range(3))
    world.settle()
    assert list(listed(api)) == [newest.number, middle.number] and api("/inbox")["is_full"]
    assert ">2+<" in client.get(f"{BASE}/inbox").text
    instruct(newest, "done")
    instruct(middle, "done")
    assert list(listed(api)) == [oldest.number] and not api("/inbox")["is_full"]


def test_what_cannot_be_done_is_refused_by_its_cause(world, repo, repeat, instruct):
    issue = repeat()
    for verb, fields, words in [
        ("duplicate", {"target": issue.number}, "of itself"),
        ("duplicate", {"target": 10**30}, "There is no issue"),
        ("comment", {"body": " \n"}, "empty"),
        ("comment", {"body": "x" * 65_001}, "at most 65,000"),
        ("labels", {"add": ["Bug"], "remove": ["bug"]}, "both added and removed"),
        ("done", {"body": "Bye"}, "takes no body"),
        ("send", {}, "No draft waits"),
    ]:
        assert words in instruct(issue, verb, 400, **fields)["detail"]
    repo.configure("mode: observe")
    world.settle()
    assert "nothing can be written" in instruct(issue, "close", 400)["detail"]


@pytest.mark.parametrize(
    ("title", "body", "labels", "asks_for_steps"),
    [
        ("A dark theme", "Please.", ["enhancement"], False),
        ("[Question] Where is the cache?", "", [], False),
        ("The button does nothing", "", [], True),
        ("The button does nothing", "", ["bug", "feature: buttons"], True),
        ("Question: how do I build it?", reports.missing_header(), [], True),
    ],
)
def test_only_what_may_be_a_bug_is_asked_for_a_reproduction(
    world, repo, api, title, body, labels, asks_for_steps
):
    for used in (["needs-repro"], ["needs-repro", "needs-info"]):
        repo.open_issue("Something else", "", labels=used)
    issue = repo.open_issue(title, body, labels=labels)
    world.settle()
    ask = api(f"/inbox/{issue.number}")["inbox"]["ask"]
    words, label = ("list of steps", "needs-repro") if asks_for_steps else ("trying to do", "needs-info")
    assert (words in ask["body"], ask["labels"]) == (True, [label])


def test_a_repeated_request_posts_its_comment_once(world, earlier, client, instruct):
    def send():
        return instruct(earlier, "ask", body="Which version?", add=["needs-info"])["instruction"]["id"]

    first = send()
    assert send() == first
    world.settle(within=10)
    earlier.comment("Me too.", by="someone")
    world.settle()
    assert (send(), len(earlier.bot_comments)) == (first, 1)

    client.post(f"/api{BASE}/instructions/{first}/undo").raise_for_status()
    second = send()
    world.settle(within=10)
    earlier.comments[-1].delete()
    world.settle()
    third = send()
    world.settle(within=10)
    world.advance(days=1)
    assert len({first, second, third, send()}) == 4
    world.settle(within=10)
    assert len(earlier.bot_comments) == 2


def test_undoing_leaves_a_later_verdict_on_the_link(world, drafting, repeat, api, client, instruct):
    issue = repeat()
    sent = instruct(issue, "send")["instruction"]
    world.advance(minutes=1)
    instruct(issue, "reject", target=1)
    client.post(f"/api{BASE}/instructions/{sent['id']}/undo").raise_for_status()
    assert outcomes(api, issue) == ["rejected"]


def test_an_address_names_the_original_only_if_it_is_of_this_repository(world, repo, earlier, client, api):
    issue = repo.open_issue("An idea", "")
    world.settle()

    def close(target):
        return client.post(f"{BASE}/inbox/{issue.number}", data={"verb": "duplicate", "target": target})

    for elsewhere in ("https://github.com/other/widgets/issues/1", "acme/tool#1"):
        assert "not of this repository" in close(elsewhere).text
    assert api("/issues/2")["issue"]["duplicate_of"] is None
    assert close("https://github.com/Acme/Widgets/issues/1/?a=b#issuecomment-2").status_code == 303
    assert api("/issues/2")["issue"]["duplicate_of"] == 1


def test_a_reports_links_lead_to_github_which_has_more_than_issues(world, repo, earlier, client):
    issues = f"{world.runtime.settings.github_web_url}/acme/widgets/issues"
    repo.open_issue("An idea", f"Since #99. See {issues}/new and [this]({issues}/../../../../account).")
    world.settle()
    links = re.findall(r'href="([^"]*)" rel="noreferrer nofollow"', client.get(f"{BASE}/inbox/2").text)
    assert links == [f"{issues}/99", f"{issues}/new", f"{issues}/../../../../account"]


def test_a_draft_goes_out_under_the_maintainers_name_and_stays_theirs(
    world, github, site, repo, drafting, repeat, api
):
    issue = repeat()
    assert (github.writes, list(listed(api, "drafts"))) == ([], [issue.number])
    draft = api(f"/inbox/{issue.number}")["inbox"]["draft"]["body"]
    assert "#1" in draft
    assert "automatically" not in draft

    with closing(signed_in(site, github, "maintainer")) as person:
        form = {"csrf_token": csrf(person), "verb": "send", "body": f"Hello!\r\n\r\n{draft}"}
        assert [person.post(f"{BASE}/inbox/{issue.number}", data=form).status_code for _ in "12"] == [
            303,
            400,
        ]
    world.settle(within=10)
    repo.configure("mode: live")
    issue.edit(body=reports.missing_header() + "\nMore.")
    world.settle(within=10)
    assert [(c.user, c.body.startswith("Hello!\n\nThis has")) for c in issue.comments] == [
        ("maintainer", True)
    ]
    assert (outcomes(api, issue), listed(api)) == (["confirmed"], {})


def test_in_live_mode_a_link_just_under_the_cut_waits_and_discarding_rejects_it(
    world, repo, repeat, api, client, instruct
):
    repo.configure("similar: {min_confidence: 0.8, skip: {labels: [quiet]}}")
    world.settle()
    issue = repeat(labels=["quiet"])
    with world.db.transaction() as session:
        assert session.get(DecisionRow, world.issue(issue).id).comment is None
        session.execute(update(CandidateRow).values(confidence=0.7))
    assert api(f"/inbox/{issue.number}")["inbox"]["draft"]["under_the_cut"]
    discarded = instruct(issue, "discard")["instruction"]
    assert (outcomes(api, issue), listed(api, "drafts")) == (["rejected"], {})
    client.post(f"/api{BASE}/instructions/{discarded['id']}/undo").raise_for_status()
    assert (outcomes(api, issue), list(listed(api, "drafts"))) == ([None], [issue.number])


def test_twenty_issues_take_no_page_load_and_no_mouse(world, github, repo, drafting, page):
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    hostile = f"<img src=https://example.org/a.png onerror=alert(1)> ![b](https://example.org/b.png) {secret}"
    issues = [repo.open_issue(f"Idea {k}", hostile, by=f"person-{k}", labels=["idea"][:k]) for k in range(17)]
    world.advance(minutes=1)
    issues += [
        repo.open_issue("pip install fails", reports.missing_header(), by=f"user-{k}") for k in range(3)
    ]
    world.settle()
    github.web.login = "maintainer"
    page.goto(f"{BASE}/inbox")
    page.get_by_role("link", name="Sign in with GitHub").click()
    expect(page.get_by_role("region", name="Earlier report").locator("mark").first).to_be_visible()
    loads = []
    page.on("load", loads.append)

    def work(keys, outcome, then):
        for key in keys:
            page.keyboard.press(key)
        expect(page.get_by_role("status")).to_contain_text(outcome)
        expect(page.get_by_role("heading", level=2, name=re.compile(then))).to_be_focused()

    work("d", "#21: you closed it as a duplicate of #1.", "#20$")
    work(["p", "Enter"], "#20: you sent the draft.", "#19$")
    work("j", "", "#18$")
    work("k", "", "#19$")
    work("x", "#19: you rejected the link to #1.", "#19$")
    work(["a", "Enter"], "#19: you asked for details.", "#18$")
    expect(page.get_by_role("region", name="The report")).to_contain_text("[image]")
    assert secret not in page.content()
    work(["2", "Enter"], "#18: you replied.", "#17$")
    work([*"lide", "Enter", "Enter"], "#17: you removed idea.", "#17$")
    work("s", "#17: you snoozed it", "#16$")
    work("z", "Undone: #17", "#17$")
    work([*"rOK", "Control+Enter"], "#17: you replied.", "#16$")
    work(["c", "Control+Enter"], "#16: you closed it as completed.", "#15$")
    for number in range(15, 1, -1):
        work("e", f"#{number}: you marked it done.", f"#{number - 1}$" if number > 2 else "Nothing waits")
    assert loads == []

    world.settle(within=10)
    assert [(issue.number, issue.state_reason) for issue in issues if issue.state == "closed"] == [
        (16, "completed"),
        (21, "duplicate"),
    ]
    commented = {issue.number: [c.user for c in issue.comments] for issue in issues if issue.comments}
    assert commented == {number: ["maintainer"] for number in (17, 18, 19, 20)}


def test_words_typed_for_a_box_that_could_not_open_yet_are_no_shortcuts(
    world, runtime, site, drafting, repeat, api, page
):
    earlier, newest = repeat(), repeat()
    page.goto(login_link(runtime, site))
    held = []
    # Before the page loads: in one that has loaded, Chromium may let the next request past a new route.
    page.route(f"**/inbox/{newest.number}*", lambda route: held.append(route))
    page.goto(f"{BASE}/inbox")
    page.clock.set_fixed_time(1_000)
    page.keyboard.type("erFix")
    expect(page.get_by_role("alert")).to_contain_text("those keys did nothing")
    # Playwright runs a route's handler only during one of its own calls.
    eventually(lambda: page.title() and held)
    held.pop().continue_()
    expect(page.get_by_role("heading", level=2, name=re.compile(f"#{earlier.number}$"))).to_be_focused()
    page.keyboard.type("ed")
    expect(page.get_by_role("alert")).to_contain_text("those keys did nothing")
    assert earlier.number in listed(api)

    page.clock.set_fixed_time(1_002)
    page.keyboard.press("e")
    expect(page.get_by_role("status")).to_contain_text(f"#{earlier.number}: you marked it done.")


def test_it_works_without_script_and_a_refusal_keeps_the_text(
    world, runtime, site, browser, drafting, repeat
):
    issue = repeat()
    with watched_page(browser, base_url=site, java_script_enabled=False) as page:
        page.goto(login_link(runtime, site))
        page.goto(f"{BASE}/inbox")
        page.expected_statuses.add(400)
        page.get_by_role("group", name="Actions").get_by_text(re.compile("^Close c$")).click()
        page.get_by_role("textbox", name="A comment, if you like").fill("Same as the first.")
        page.get_by_role("radio", name="As a duplicate of").check()
        page.get_by_role("button", name="Close the issue").click()
        expect(page.get_by_role("alert")).to_contain_text("Give the other issue's number")
        page.get_by_role("textbox", name="The original’s number").fill("#1")
        page.get_by_role("button", name="Close the issue").click()
        expect(page.get_by_role("button", name="Undo #2")).to_be_visible()
    world.settle(within=10)
    assert (issue.state_reason, issue.bot_comments[0].split("\n")[0]) == ("duplicate", "Same as the first.")
