"""The dashboard's data and buttons as JSON, under `/api`. A route's docstring is its documentation."""

from fastapi import APIRouter

from app.web.api import reading, reference, writing

router = APIRouter(prefix="/api")
for _module in (reading, writing, reference):
    router.include_router(_module.router)
