"""The search page and its export. Each also takes a POST, for a pasted log that is too long for an address."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Response

from app.reports.paging import Paging
from app.reports.search.query import QueryError, Sort
from app.web import views
from app.web.pages.frame import PREFIX, Frame

router = APIRouter(prefix=PREFIX)

# Proxies commonly refuse an address of more than 4 or 8 KB.
_LONGEST_IN_ADDRESS = 3000
_Text = Annotated[str, Form()]
_Sort = Annotated[Sort | None, Form()]


@router.get("/issues")
def search(frame: Frame, paging: views.Paged, q: str = "", sort: Sort | None = None) -> Response:
    method = "post" if len(urlencode({"q": q})) > _LONGEST_IN_ADDRESS else "get"
    try:
        view = views.search(frame.runtime, frame.grant, q, sort, paging)
    except QueryError as problem:
        return frame.show("search", status_code=400, q=q, view=None, problem=str(problem))
    return frame.show("search", q=q, view=view, problem=None, method=method)


@router.post("/issues")
def search_long(
    frame: Frame, q: _Text = "", sort: _Sort = None, page: Annotated[int, Form(ge=1, le=1_000_000)] = 1
) -> Response:
    return search(frame, Paging(page), q, sort)


@router.get("/issues.csv")
def export(frame: Frame, q: str = "", sort: Sort | None = None) -> Response:
    return views.spreadsheet(frame.runtime, frame.grant, q, sort)


@router.post("/issues.csv")
def export_long(frame: Frame, q: _Text = "", sort: _Sort = None) -> Response:
    return export(frame, q, sort)
