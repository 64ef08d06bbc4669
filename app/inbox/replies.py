"""The replies that are one key away: the request for details, the saved ones, and those of known problems."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.config import Config
from app.config.turn_labels import asks_for_info
from app.display.masking import shown
from app.domain.text import clipped
from app.fixes.versions import version_used
from app.index.mentions import mentioned_numbers
from app.store.problems import IS_IN_USE
from app.store.tables.choices import KnownProblemRow
from app.store.tables.index import Mention
from app.store.tables.ledger import CandidateRow, Outcome
from app.store.tables.mirror import Issue, Repository
from app.triage.facts import Report
from app.triage.needs_info import filed_as_a_bug

MOST_PROBLEMS = 5
_LONGEST_NAME = 40
_ONLY_FOR_BUGS = re.compile(r"repro|\b(?:mre|mcve|logs)\b", re.IGNORECASE)
_ASK_FOR_THE_AIM = (
    "Thanks. To understand it better, could you share:\n\n"
    "- what you are trying to do, with an example\n"
    "- what you have tried, and where it falls short"
)


@dataclass(frozen=True)
class Reply:
    name: str
    body: str
    labels: tuple[str, ...] = ()


def saved_replies(config: Config, author: str | None) -> list[Reply]:
    return [Reply(saved.name, _filled(saved.text, author), saved.labels) for saved in config.inbox.replies]


def problem_replies(session: Session, repository: Repository, issue: Issue) -> list[Reply]:
    """Those that the issue resembles, then the most used: some problems, such as a guide, resemble no report."""
    weighed = (CandidateRow.issue_id == issue.id) & (CandidateRow.target_id == Issue.id)
    sent = select(func.count(Mention.referred_at)).where(
        Mention.repository_id == repository.id, Mention.number == Issue.number
    )
    rows = session.execute(
        select(Issue.number, Issue.title, KnownProblemRow.reply)
        .join(KnownProblemRow)
        .outerjoin(CandidateRow, weighed & CandidateRow.outcome.is_distinct_from(Outcome.REJECTED))
        .where(KnownProblemRow.repository_id == repository.id, IS_IN_USE, Issue.id != issue.id)
        .order_by(CandidateRow.confidence.desc().nulls_last(), sent.scalar_subquery().desc(), Issue.number)
        .limit(MOST_PROBLEMS)
    )
    return [
        Reply(
            clipped(f"#{number} {shown(title)}", _LONGEST_NAME),
            reply
            if number in mentioned_numbers(reply, repository.full_name)
            else f"See #{number}.\n\n{reply}".strip(),
        )
        for number, title, reply in rows
    ]


def request_for_details(
    config: Config, full_name: str, author: str | None, report: Report, labels: Sequence[str]
) -> Reply:
    """It leaves out what the report already gives, and adds the repository's own label for such a request."""
    analysis = report.analysis
    may_be_a_bug = filed_as_a_bug(report) is not False or analysis.cause is not None
    own = (config.needs_info.label,) if config.needs_info else ()
    fitting = (name for name in labels if may_be_a_bug or not _ONLY_FOR_BUGS.search(name))
    label = own or tuple(name for name in fitting if asks_for_info(name, config))[:1]
    if config.inbox.ask:
        return Reply("Ask for details", _filled(config.inbox.ask, author), label)
    if not may_be_a_bug:
        return Reply("Ask for details", _ASK_FOR_THE_AIM, label)
    wanted = ["the smallest example or list of steps that shows it, and what you expected instead"]
    if analysis.cause is None or analysis.from_screenshot:
        wanted.append("the full output as text, if there is an error")
    if not version_used(analysis.environment, full_name, own=True):
        wanted.append("the version that you run, and your operating system")
    items = "\n".join(f"- {item}" for item in wanted)
    return Reply(
        "Ask for details", f"Thanks for the report. To look into it, could you share:\n\n{items}", label
    )


def _filled(text: str, author: str | None) -> str:
    return text.replace("{author}", author or "ghost")
