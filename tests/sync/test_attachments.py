from sqlalchemy import select

from app.store.tables.mirror import Issue
from app.sync.attachments import fetch_attachments
from tests.sync.mirrored import FAILURE


def kept(world, issue):
    with world.db.transaction() as session:
        return session.scalar(select(Issue.attachments).where(Issue.id == world.issue(issue).id))


def downloads(github):
    return [request.path.rpartition("/")[2] for request in github.requests if "/files/" in request.path]


def test_an_error_in_an_attached_log_finds_its_match(world, github, repo):
    repo.open_issue("Linking fails", FAILURE)
    world.advance(minutes=1)
    issue = repo.open_issue(
        "See the log", f"[build.log]({github.attach('build.log', FAILURE.encode('utf-16'))})"
    )
    world.settle()
    assert "lfrobnicate" in issue.bot_comments[0]


def test_only_the_reporters_first_three_are_fetched_and_only_once(world, github, repo):
    urls = [github.attach(f"{index}.txt", "text") for index in range(5)]
    issue = repo.open_issue("Logs", urls[0])
    issue.comment(urls[1], by="stranger")
    issue.comment(" ".join(urls[2:]))
    world.settle()
    issue.comment("Anyone?")
    world.settle()
    assert downloads(github) == ["0.txt", "2.txt", "3.txt"]


def test_history_is_not_fetched(world, github):
    repo = github.repository(installed=False)
    issue = repo.open_issue("Logs", github.attach("a.txt", "text"))
    repo.install()
    world.settle()
    fetch_attachments(world.runtime, world.issue(issue).id)
    assert downloads(github) == []


def test_triage_goes_on_without_files_that_fail(world, github, repo):
    repo.open_issue("Linking fails", FAILURE)
    world.advance(minutes=1)
    missing, flaky = f"{github.url}/acme/widgets/files/1/gone.txt", github.attach("flaky.txt", "text")
    github.faults.hang_up(path="flaky")
    issue = repo.open_issue("Cannot build", f"{FAILURE}\n{missing} {flaky}")
    world.settle()
    assert issue.bot_comments

    fetch_attachments(world.runtime, world.issue(issue).id)
    assert kept(world, issue) == {missing: "", flaky: "text"}
    assert downloads(github).count("gone.txt") == 1


def test_secrets_are_not_kept_and_a_removed_link_takes_its_text_along(world, github, repo):
    token = "ghp_" + "a1B2" * 9
    issue = repo.open_issue("Logs", url := github.attach("a.log", f"using {token} now\0"))
    world.settle()
    assert kept(world, issue)[url].startswith("using") and token not in kept(world, issue)[url]
    world.advance(minutes=1)
    issue.edit(body="Never mind")
    world.settle()
    assert kept(world, issue) is None


def test_without_download_files_are_only_dropped(world, github, repo):
    stays, goes, new = (github.attach(f"{name}.log", name) for name in ("stays", "goes", "new"))
    issue = repo.open_issue("Logs", f"{stays} {goes}")
    world.settle()
    world.advance(minutes=1)
    issue.edit(body=f"{stays} {new}")
    world.settle(hold=["events.issue_changed"])
    fetch_attachments(world.runtime, world.issue(issue).id, download=False)
    assert kept(world, issue) == {stays: "stays"}
