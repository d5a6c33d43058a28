"""Requests under the console's address that none of its routes takes."""

from contextlib import suppress

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException

from deskhand.infra.store import StoreUnavailable
from deskhand.shell.http_errors import problem
from deskhand_review.web.access import session_of
from deskhand_review.web.errors import PageProblem
from deskhand_review.web.page import ROOT, Page
from deskhand_review.web.translation import N_

NO_PAGE = N_("There is no page at this address.")


def show_strays(app: FastAPI) -> None:
    """A route for all other paths would also catch those that only have a slash too many."""

    @app.exception_handler(404)
    @app.exception_handler(405)
    async def stray(request: Request, error: HTTPException) -> Response:
        if not f"{request.url.path}/".startswith(f"{ROOT}/"):
            return problem(error.status_code, error.detail, error.headers)
        page = Page(request)
        with suppress(StoreUnavailable):  # it only adds the navigation
            page.session = await session_of(request)
        response = PageProblem(error.status_code, NO_PAGE).shown_on(page)
        response.headers.update(error.headers or {})
        return response
