from datetime import timedelta

import pytest

from app.domain.actions import State
from app.domain.modes import Mode
from app.groups.regressions import regressions
from app.stale.forecast import brief_forecast
from app.stale.sweep import dry_run
from app.store.repositories import set_mode
from tests import reports
from tests.stale.project import QUESTION

WORKFLOW = "jobs:\n  stale:\n    steps:\n      - uses: actions/stale@v9\n"


def test_the_defaults_mark_and_never_close(project):
    project.configure("")
    issue = project.marked()
    project.wait(days=3650)
    assert project.sweep() == 0
    assert "will not be closed" in issue.bot_comments[0]


def test_the_limit_takes_the_longest_idle_first(project):
    project.configure("stale: {limit: 2}")
    newest, oldest, middle = issues = [project.repo.open_issue() for _ in range(3)]
    for issue in (oldest, middle, newest):
        project.wait(days=1)
        issue.comment(QUESTION, by="maintainer")
    project.wait(days=100)
    assert project.decide().deferred == 1
    assert project.decide().steps == []
    project.world.settle()
    assert [bool(issue.labels) for issue in issues] == [False, True, True]


@pytest.mark.parametrize(
    "claim",
    [
        lambda issue: issue.set_milestone("2.0"),
        lambda issue: issue.assign("helper"),
        lambda issue: issue.pin(),
        lambda issue: issue.label("enhancement"),
        lambda issue: issue.comment("/samecause keep-open", by="maintainer"),
        lambda issue: issue.repo.open_pull_request(closes=[issue]),
        lambda issue: issue.edit(body="It is 2.1."),
    ],
    ids=["milestone", "assignee", "pin", "accepted", "keep-open", "pull request", "edit"],
)
def test_a_new_exemption_or_an_edit_removes_the_mark(project, claim):
    project.configure("stale: {exempt: {assignees: Helper}}")
    issue = project.marked()
    claim(issue)
    project.wait(days=1)
    project.sweep()
    assert "stale" not in issue.labels
    project.wait(days=365)
    assert project.sweep() == 0


def test_when_an_exemption_ends_the_old_warning_is_void(project):
    issue = project.marked()
    issue.set_milestone("2.0")
    project.wait(days=100)
    issue.set_milestone(None)
    project.world.settle()
    project.sweep()
    assert (issue.state, len(issue.bot_comments)) == ("open", 2)


@pytest.mark.parametrize("is_marked", [False, True])
def test_nothing_is_marked_or_closed_until_github_says_whether_it_is_pinned(project, is_marked):
    issue = project.marked() if is_marked else project.asked()
    project.wait(days=61)
    project.github.faults.graphql_error("RESOURCE_LIMITS_EXCEEDED")
    assert project.sweep() == 0
    assert "GitHub did not say" in project.forecast().held_back[0].reason
    project.github.faults.graphql = None
    project.sweep()
    assert (issue.labels, issue.state) == ({"stale"}, "closed" if is_marked else "open")


def test_a_locked_issue_is_left_alone(project):
    issue = project.marked()
    issue.lock()
    project.wait(days=30)
    assert project.sweep() == 0


def test_each_issue_follows_the_first_policy_that_covers_it(project):
    project.configure("""
stale:
  - only: {labels: question}
    after: 7d
    close_after: 2d
    label: quiet
    message: "{author}: {idle} of silence, hence {label}. {other}"
    close_message: Bye, @{author}.
    close_label: abandoned
  - after: 30d
""")
    question, report = project.asked(labels=["question"]), project.asked()
    project.wait(days=8)
    project.sweep()
    assert (question.labels, report.labels) == ({"question", "quiet"}, set())
    assert question.bot_comments[0].startswith(
        "@reporter: 8 days of silence, hence quiet. {other}\n\nWithout a"
    )
    project.wait(days=30)
    project.sweep()
    assert (question.state, report.labels) == ("closed", {"stale"})
    assert question.bot_comments[1].startswith("Bye, @reporter.")
    assert question.labels == {"question", "quiet", "abandoned"}
    project.wait(days=1)
    question.comment("Back from holiday.")
    project.world.settle()
    assert (question.state, question.labels) == ("open", {"question"})


def test_a_maintainer_is_known_by_permission(project):
    project.repo.grant("helper", "triage")
    project.repo.grant("colleague", "read")
    by_helper, by_colleague, own = (
        project.repo.open_issue(by=by) for by in ("reporter", "reporter", "helper")
    )
    project.wait(minutes=5)
    for issue, by in ((by_helper, "helper"), (by_colleague, "colleague"), (own, "maintainer")):
        issue.comment(QUESTION, by=by)
    project.world.settle()
    assert [project.turn(i).whose for i in (by_helper, by_colleague, own)] == [
        "reporter",
        "maintainers",
        "backlog",
    ]


def test_learning_who_is_a_maintainer_reaches_the_turns_of_other_issues(project):
    first, second = (project.repo.open_issue() for _ in range(2))
    project.wait(minutes=5)
    first.comment(QUESTION, by="helper")
    # Long enough for the cached permission to be asked for again.
    project.wait(days=2)
    project.world.run("stale.refresh_turns", repository_id=project.row.id)
    assert project.turn(first).whose == "maintainers"
    project.repo.grant("helper", "triage")
    second.comment(QUESTION, by="helper")
    project.world.settle()
    project.world.run("stale.refresh_turns", repository_id=project.row.id)
    assert project.turn(first).whose == "reporter"


def test_a_reply_in_the_questions_second_counts_though_its_webhook_came_first(project):
    issue = project.repo.open_issue()
    project.wait(minutes=5)
    issue.comment(QUESTION, by="maintainer")
    issue.comment("It is 2.1.")
    project.github.outbox.pending.reverse()
    project.world.settle()
    assert project.turn(issue).whose == "maintainers"


def test_changing_the_accepted_labels_reaches_the_stored_turns(project):
    issue = project.asked(labels=["someday"])
    project.tick()
    project.configure("turn: {accepted_labels: someday}")
    project.tick()
    assert project.turn(issue).whose == "backlog"


def test_turning_closing_on_takes_a_new_warning_with_a_date(project):
    project.configure("")
    issue = project.marked()
    project.wait(days=100)
    project.configure("stale: {close_after: 7d}")
    project.sweep()
    assert issue.state == "open"
    assert "on or after" in issue.bot_comments[1]
    project.wait(days=7)
    project.sweep()
    assert issue.state == "closed"


def test_a_shorter_grace_period_does_not_move_a_promised_date(project):
    issue = project.marked()
    project.configure("stale: {close_after: 1h}")
    assert project.sweep() == 0
    project.wait(days=6)
    project.sweep()
    assert issue.state == "closed"


def test_a_warning_that_github_refuses_leads_to_no_mark_and_uses_up_no_limit(project):
    project.configure("stale: {close_after: 7d, limit: 1}")
    refused, following = project.asked(), project.asked()
    project.github.faults.fail(422, method="POST", path=f"/issues/{refused.number}/comments$", times=None)
    for _ in range(3):
        project.wait(days=61)
        project.sweep()
    assert (refused.state, refused.labels, following.state) == ("open", set(), "closed")
    assert "a write failed" in project.forecast().left[0].reason


@pytest.mark.parametrize(
    "interruption",
    [
        lambda project, issue: (issue.comment("Wait!"), project.lose_webhooks()),
        lambda project, issue: (issue.label("pinned"), project.lose_webhooks()),
        lambda project, issue: (issue.set_milestone("2.0"), project.lose_webhooks()),
        lambda project, issue: (issue.unlabel("stale"), project.lose_webhooks()),
        lambda project, issue: (issue.pin(), project.lose_webhooks()),
        lambda project, issue: (issue.repo.open_pull_request(closes=[issue]), project.lose_webhooks()),
        lambda project, issue: project.github.faults.graphql_error("RESOURCE_LIMITS_EXCEEDED"),
    ],
    ids=["reply", "label", "milestone", "unmarking", "pin", "pull request", "unknown"],
)
def test_a_closure_that_waits_to_be_sent_yields_to_what_happens_meanwhile(project, interruption):
    issue = project.marked()
    project.wait(days=7)
    assert [decision.step for decision in project.decide().steps] == ["close"]
    project.world.advance(minutes=1)
    interruption(project, issue)
    project.world.settle()
    assert (issue.state, len(issue.bot_comments)) == ("open", 1)
    assert not [event for event in issue.events if event.kind == "closed"]


def test_a_closure_that_waits_to_be_sent_outlasts_a_bots_chatter(project):
    issue = project.marked()
    project.wait(days=7)
    project.decide()
    issue.comment("Build 812 is out.", by="builder[bot]")
    project.world.settle(hold=["actions.dispatch"])
    project.world.settle()
    assert issue.state == "closed"


def test_the_label_follows_a_warning_whose_webhook_came_before_its_answer(project):
    issue = project.asked()
    project.wait(days=60)
    project.github.faults.hang_up(method="POST", path="/comments$", after_write=True)
    project.sweep()
    project.world.settle(within=600)
    assert (issue.labels, len(issue.bot_comments)) == ({"stale"}, 1)


def test_turning_the_sweep_off_takes_back_what_was_not_yet_sent(project):
    issue = project.asked()
    project.wait(days=61)
    project.decide()
    project.repo.configure("stale: false")
    project.world.settle(hold=["actions.dispatch"])
    project.tick()
    assert (issue.labels, issue.bot_comments) == (set(), [])


def test_a_sweep_reopens_for_a_reply_whose_webhook_was_lost(project):
    issue = project.closed()
    issue.comment("It is 2.1.")
    project.lose_webhooks()
    project.wait(hours=1)
    project.sweep()
    assert (issue.state, issue.labels) == ("open", set())


def test_a_maintainer_who_closed_it_again_unseen_is_not_overruled(project):
    issue = project.closed()
    issue.reopen()
    issue.close("not_planned")
    project.lose_webhooks()
    project.wait(hours=1)
    issue.comment("Why?")
    project.world.settle()
    assert issue.state == "closed"


def test_a_maintainers_mark_outlives_their_own_comment_and_their_closing(project):
    issue = project.repo.open_issue()
    project.wait(days=2)
    issue.label("stale")
    project.wait(minutes=1)
    issue.comment("Closing soon.", by="maintainer")
    project.wait(minutes=1)
    issue.close("not_planned")
    project.world.settle()
    assert (issue.labels, len(issue.bot_comments)) == ({"stale"}, 1)


def test_a_maintainers_mark_on_accepted_work_stays_and_closes_nothing(project):
    issue = project.repo.open_issue(labels=["enhancement"])
    project.wait(days=2)
    issue.label("stale")
    project.wait(days=365)
    assert project.sweep() == 0
    assert (issue.labels, issue.bot_comments) == ({"enhancement", "stale"}, [])


@pytest.mark.parametrize(
    ("path", "text"), [(".github/workflows/tidy.yml", WORKFLOW), (".github/stale.yml", "daysUntilStale: 9")]
)
def test_beside_another_stale_bot_the_sweep_only_observes(project, path, text):
    issue = project.asked()
    project.repo.put_file(path, text)
    project.wait(days=61)
    assert project.sweep() == 0
    assert {action.state for action in project.world.actions(issue)} == {State.OBSERVED}
    assert path in project.forecast().observing
    project.repo.delete_file(path)
    project.sweep()
    assert issue.labels == {"stale"}


def test_another_bots_mark_needs_our_own_warning(project):
    waiting, unanswered = project.asked(), project.repo.open_issue()
    project.wait(days=30)
    for issue in (waiting, unanswered):
        issue.label("stale", by="github-actions[bot]")
    project.wait(days=100)
    project.sweep()
    assert (waiting.state, len(waiting.bot_comments), unanswered.bot_comments) == ("open", 1, [])
    project.wait(days=7)
    project.sweep()
    assert (waiting.state, unanswered.state) == ("closed", "open")
    unanswered.comment("Still there.")
    project.world.settle()
    assert unanswered.labels == set()


@pytest.mark.parametrize(
    "config", ["mode: observe", "mode: paused", "stale: {dry_run: true}", "stale: false"]
)
def test_a_quiet_config_writes_nothing(project, config):
    project.asked()
    project.configure(config)
    project.wait(days=61)
    assert project.sweep() == 0


def test_a_dry_run_gives_every_open_issue_a_reason_and_records_nothing(project):
    due, unanswered = project.asked(), project.repo.open_issue()
    project.wait(days=50)
    later = project.asked()
    project.wait(days=11)
    plan, errors = dry_run(project.world.runtime, project.row)
    assert [(v.facts.number, v.step) for v in plan.steps] == [(due.number, "mark")]
    assert [(v.facts.number, v.due_at) for v in plan.upcoming] == [
        (later.number, later.updated_at + timedelta(days=60))
    ]
    assert [(v.facts.number, v.reason) for v in plan.left] == [
        (unanswered.number, "the maintainers' turn: no maintainer has answered")
    ]
    assert (errors, project.world.actions(), project.row.last_sweep_at) == ([], [], None)


def test_the_brief_forecast_agrees_with_the_full_one(project):
    project.configure("stale: {close_after: 7d, limit: 2}")
    project.marked()
    for _ in range(4):
        project.asked()
    project.repo.open_issue()
    project.wait(days=61)
    project.asked()
    row, plan = project.row, project.forecast()
    with project.world.db.transaction() as session:
        brief = brief_forecast(session, row, project.world.clock())
    assert [decision.step for decision in plan.steps] == ["close", "mark"]
    assert (brief.steps, brief.deferred, brief.upcoming) == (plan.steps, plan.deferred, plan.upcoming)


def test_the_brief_forecast_reads_the_longest_idle_of_the_marked_and_of_the_rest(project, monkeypatch):
    monkeypatch.setattr("app.stale.forecast._BRIEF_DEPTH", 2)
    project.configure("stale: {close_after: 7d}")
    marked = project.marked()
    asked = []
    for _ in range(3):
        asked.append(project.asked())
        project.wait(days=1)
    project.wait(days=61)
    with project.world.db.transaction() as session:
        brief = brief_forecast(session, project.row, project.world.clock())
    assert [step.facts.number for step in brief.steps] == [each.number for each in (marked, *asked[:2])]


def cron_in(project, **span):
    at = project.world.clock() + timedelta(**span)
    return f"'{at.minute} {at.hour} * * *'"


def test_the_first_sweep_is_at_the_first_cron_time_and_runs_once(project):
    project.configure(f"stale: {{after: 1h, limit: 1, schedule: {cron_in(project, hours=5)}}}")
    first, second = project.asked(), project.asked()
    project.wait(hours=4)
    project.tick()
    assert first.labels == set()
    project.wait(hours=1)
    for _ in range(2):
        project.world.run("stale.schedule")
        project.world.run("stale.sweep", repository_id=project.row.id)
        project.world.settle()
    assert (first.labels, second.labels) == ({"stale"}, set())
    assert project.row.next_sweep_at > project.world.clock() + timedelta(hours=23)


def test_missed_runs_are_made_up_by_one(project):
    project.configure("stale: {limit: 1}")
    first, second = project.asked(), project.asked()
    project.wait(days=90)
    project.tick()
    project.tick()
    assert (first.labels, second.labels) == ({"stale"}, set())


def test_each_policy_keeps_its_own_schedule(project):
    project.configure(
        f"stale:\n- {{only: {{labels: a}}, after: 1h, schedule: {cron_in(project, hours=3)}}}\n"
        f"- {{after: 1h, schedule: {cron_in(project, hours=6)}}}"
    )
    early, late = project.asked(labels=["a"]), project.asked()
    project.wait(hours=3)
    project.tick()
    assert ("stale" in early.labels, late.labels) == (True, set())
    project.wait(hours=3)
    project.tick()
    assert late.labels == {"stale"}


def test_going_live_starts_no_sweep(project):
    issue, repository_id = project.asked(), project.row.id
    for mode in (Mode.PAUSED, Mode.LIVE):
        project.wait(days=90)
        with project.world.db.transaction() as session:
            set_mode(session, repository_id, mode, project.world.clock())
        project.tick()
    assert issue.labels == set()
    project.wait(days=1)
    project.tick()
    assert issue.labels == {"stale"}


def test_a_sweep_that_meets_an_outage_shows_it_and_comes_back(project):
    issue = project.asked()
    project.wait(days=61)
    project.github.faults.fail(503, times=None)
    project.tick()
    assert "503" in project.last_sweep().error
    assert project.row.next_sweep_at < project.world.clock()
    project.github.faults.clear()
    project.wait(minutes=10)
    project.tick()
    assert (issue.labels, project.last_sweep().error) == ({"stale"}, None)


@pytest.mark.parametrize("reason", ["completed", "not_planned"])
def test_a_maintainers_own_mark_stays_when_they_close_the_issue(project, reason):
    issue = project.asked()
    issue.label("stale")
    project.wait(days=1)
    issue.close(reason)
    project.world.settle()
    assert issue.labels == {"stale"}


def test_an_answered_issue_closes_as_completed_after_its_warning_and_its_reporter_can_reopen_it(project):
    issue = project.repo.open_issue()
    project.wait(minutes=5)
    issue.comment("You can pass `--no-cache` to skip it.", by="maintainer")
    project.wait(days=60)
    project.sweep()
    assert (issue.state, issue.labels) == ("open", {"stale"})
    project.wait(days=7)
    project.sweep()
    assert (issue.state, issue.state_reason) == ("closed", "completed")
    project.wait(days=1)
    assert (project.sweep(), issue.labels) == (0, {"stale"})
    issue.comment("That did not help.")
    project.wait(minutes=1)
    assert (issue.state, issue.labels) == ("open", set())


def test_an_answered_issue_that_the_sweep_closed_is_neither_a_fix_nor_abandoned(world):
    repo, error = world.github.repository("acme/widgets"), reports.missing_header("zstd.h")
    repo.configure("stale: {after: 30d, close_after: 7d}")
    answered = repo.open_issue("No zstd.h", error)
    world.settle()
    world.advance(minutes=5)
    answered.comment("You need to install the headers first.", by="maintainer")
    for days in (31, 8, 1):
        world.settle()
        world.advance(days=days)
        world.run("stale.schedule")
    again = repo.open_issue("It does not compile", reports.missing_header("zstd.h", "/srv"))
    world.settle()
    # The fix is of today, and not of the day on which the sweep closed the issue.
    answered.comment("This is fixed in #9.", by="maintainer")
    world.settle()
    repository, ids = world.repository(repo), [world.issue(answered).id, world.issue(again).id]
    with world.db.transaction() as session:
        back = regressions(session, repository, {"zstd": ids})
    assert (answered.state_reason, back, "Closed as completed" in again.bot_comments[0]) == (
        "completed",
        {},
        True,
    )
