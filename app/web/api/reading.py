"""Routes that change nothing."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict

from app.reports.activity import Activity
from app.reports.detail import IssueDetail, Trial
from app.reports.errors import ErrorGroups
from app.reports.issues import IssueSummary
from app.reports.overview import Overview, RepositorySummary, repositories
from app.reports.paging import Page
from app.reports.queues import LikelyDuplicate
from app.reports.rehearsal import Rehearsal
from app.reports.search.query import Sort
from app.reports.search.run import Results
from app.reports.staleness import Staleness
from app.web import views
from app.web.access.rules import CurrentRuntime, Reader, SignedIn, visible_repository_ids

router = APIRouter(tags=["Reading"])
REPOSITORY = "/repos/{owner}/{name}"

_Search = Annotated[str, Query(description="Words, qualifiers or a pasted log. Empty finds every issue.")]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class LongSearch(Body):
    q: str
    sort: Sort | None = None


class Report(Body):
    title: str = ""
    body: str = ""


@dataclass(frozen=True)
class Repositories:
    items: list[RepositorySummary]


@router.get("/repos")
def list_repositories(runtime: CurrentRuntime, viewer: SignedIn) -> Repositories:
    """Those that you may see."""
    visible = visible_repository_ids(runtime, viewer)
    with runtime.db.transaction() as session:
        return Repositories(repositories(session, visible, runtime.clock()))


@router.get(REPOSITORY)
def overview(view: views.Overview) -> Overview:
    """The mode and any problems, the queues' sizes, rising errors, and figures over a period."""
    return view


@router.get(REPOSITORY + "/issues")
def search_issues(
    runtime: CurrentRuntime, grant: Reader, paging: views.Paged, q: _Search = "", sort: Sort | None = None
) -> Results:
    """A query that cannot be understood gets 400, with what is wrong."""
    return views.search(runtime, grant, q, sort, paging)


@router.post(REPOSITORY + "/issues/search")
def search_with_a_long_log(
    runtime: CurrentRuntime, grant: Reader, paging: views.Paged, search: LongSearch
) -> Results:
    """The same search, for text that is too long for an address."""
    return views.search(runtime, grant, search.q, search.sort, paging)


@router.get(
    REPOSITORY + "/issues.csv",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/csv": {}}}},
)
def export_issues(
    runtime: CurrentRuntime, grant: Reader, q: _Search = "", sort: Sort | None = None
) -> Response:
    """Every result of a search, as CSV."""
    return views.spreadsheet(runtime, grant, q, sort)


@router.get(REPOSITORY + "/issues/{number}")
def get_issue(view: views.OneIssue) -> IssueDetail:
    """Its errors and versions, its candidates, suggested labels, whose turn it is, and what the bot did."""
    return view


@router.get(REPOSITORY + "/errors")
def list_errors(view: views.Errors) -> ErrorGroups:
    """Issues grouped by cause. The period chooses the groups and their order; `reports` counts all time."""
    return view


@router.get(REPOSITORY + "/errors/{fingerprint}")
def get_error(view: views.OneError) -> views.ErrorDetail:
    """One group, with its issues and a rule for the config file."""
    return view


@router.get(REPOSITORY + "/queues/waiting")
def waiting_on_us(view: views.Waiting) -> Page[IssueSummary]:
    """Open issues on which it is the maintainers' turn."""
    return view


@router.get(REPOSITORY + "/queues/duplicates")
def likely_duplicates(view: views.Duplicates) -> Page[LikelyDuplicate]:
    """Open issues, new and old, with a link that nobody has judged yet."""
    return view


@router.get(REPOSITORY + "/queues/stale")
def going_stale(view: views.GoingStale) -> Staleness:
    """The first 100 issues that are marked stale or on their way there."""
    return view


@router.get(REPOSITORY + "/queues/sweep")
def next_sweep(view: views.NextSweep) -> Staleness:
    """What the next sweep would do, if nothing changes before it."""
    return view


@router.get(REPOSITORY + "/rehearsal")
def rehearsal(view: views.Rehearsal) -> Rehearsal:
    """The comment for each of the last 200 issues, from the issues before it, beside how it really ended."""
    return view


@router.get(REPOSITORY + "/activity")
def activity(view: views.Activity) -> Activity:
    """The ledger of actions, the jobs that were set aside, and whether the circuit breaker has tripped."""
    return view


@router.post(REPOSITORY + "/try")
def try_a_report(runtime: CurrentRuntime, grant: Reader, report: Report) -> Trial:
    """The comment that a report would get. Nothing is stored or posted."""
    return views.try_report(runtime, grant, report.title, report.body)
