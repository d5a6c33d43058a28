"""The page for a URL under the console that no route matches."""

from contextlib import suppress

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException

from deskhand.infra.store import StoreUnavailable
from deskhand.shell.http_errors import problem
from deskhand_review.web.access import session_of
from deskhand_review.web.errors import PageError
from deskhand_review.web.page import ROOT, Page
from deskhand_review.web.translation import N_

NO_PAGE = N_("There is no page at this address.")


def add_not_found_handler(app: FastAPI) -> None:
    """Answer 404 and 405 with a page under the console.

    A route for all other paths would also catch those that only have a slash too many.
    """

    @app.exception_handler(404)
    @app.exception_handler(405)
    async def not_found(request: Request, error: HTTPException) -> Response:
        if not f"{request.url.path}/".startswith(f"{ROOT}/"):
            return problem(error.status_code, error.detail, error.headers)
        page = Page(request)
        with suppress(StoreUnavailable):  # it only adds the navigation
            page.session = await session_of(request)
        response = PageError(error.status_code, NO_PAGE).render(page)
        response.headers.update(error.headers or {})
        return response
