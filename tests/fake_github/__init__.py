"""A stateful GitHub on loopback, for tests and benchmarks.

People act on it through Python, the App through HTTP, and both leave signed webhooks in its outbox:

    with FakeGitHub() as github:
        repo = github.repository("acme/widgets")
        issue = repo.open_issue("Build fails", "ld: cannot find -lcurand")
        issue.comment("Which version?", by="maintainer")
        github.outbox.deliver(post)
        assert issue.bot_comments == [] and github.writes == []

It checks JWTs, tokens and permissions, pages by `Link`, and fails on request (`github.faults`). Where
GitHub's behaviour is undocumented it takes the less convenient reading. test_contract.py holds its payloads
to GitHub's OpenAPI description.
"""

from tests.fake_github.hub import FakeGitHub

__all__ = ["FakeGitHub"]
