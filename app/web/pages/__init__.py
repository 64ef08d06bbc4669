"""The dashboard's pages. Each renders one of `app.web.views` and works without JavaScript.

Every view has an address. A form that changes something redirects back to the page that it was on.
"""

from fastapi import APIRouter

from app.web.pages import forms, home, repository, search

router = APIRouter(include_in_schema=False)
for _module in (home, repository, search, forms):
    router.include_router(_module.router)
