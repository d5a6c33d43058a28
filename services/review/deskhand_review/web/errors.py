"""Errors as pages, where the API would answer with a problem document."""

from collections.abc import AsyncIterator

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException

from deskhand.contracts.refusal import Refusal
from deskhand.infra.store import StoreUnavailable
from deskhand.shell.http_errors import describe_request
from deskhand_review.web.page import Page
from deskhand_review.web.translation import N_

_TITLES = {403: N_("Not allowed"), 404: N_("Not found"), 503: N_("Please try again")}


class PageProblem(Exception):
    """Shown in place of the page. `text` is translated if a catalog has it."""

    def __init__(self, status: int, text: str) -> None:
        self.status = status
        self.text = text

    def shown_on(self, page: Page) -> Response:
        title = page.gettext(_TITLES.get(self.status, N_("That did not work")))
        return page.render(
            "web/error", status=self.status, title=title, text=page.gettext(self.text)
        )


class Redirect(Exception):
    """The visitor must go elsewhere first."""

    def __init__(self, path: str) -> None:
        self.path = path


async def as_pages() -> AsyncIterator[None]:
    """A dependency that takes its routes' errors before the API's handlers do."""
    try:
        yield
    except Refusal as refusal:
        raise PageProblem(refusal.status, str(refusal)) from None
    except HTTPException as error:
        raise PageProblem(error.status_code, error.detail) from None
    except RequestValidationError as error:
        raise PageProblem(422, describe_request(error)) from None
    except StoreUnavailable:
        raise PageProblem(503, N_("The database is unavailable.")) from None


def show_problems(app: FastAPI) -> None:
    @app.exception_handler(PageProblem)
    async def show(request: Request, problem: PageProblem) -> Response:
        page: Page = getattr(request.state, "page", None) or Page(request)
        return problem.shown_on(page)

    @app.exception_handler(Redirect)
    async def send_on(_: Request, detour: Redirect) -> Response:
        return RedirectResponse(detour.path, status_code=303)
