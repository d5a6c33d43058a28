"""Shows errors as pages, where the API would answer with a problem document."""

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


class PageError(Exception):
    """An error that is shown in place of the page. `text` is translated if a catalog has it."""

    def __init__(self, status: int, text: str) -> None:
        self.status = status
        self.text = text

    def render(self, page: Page) -> Response:
        title = page.gettext(_TITLES.get(self.status, N_("That did not work")))
        return page.render(
            "web/error", status=self.status, title=title, text=page.gettext(self.text)
        )


class Redirect(Exception):
    """Raised to send the visitor to another page first."""

    def __init__(self, path: str) -> None:
        self.path = path


async def errors_as_pages() -> AsyncIterator[None]:
    """Turn a route's errors into PageError before the API's handlers see them."""
    try:
        yield
    except Refusal as refusal:
        raise PageError(refusal.status, str(refusal)) from None
    except HTTPException as error:
        raise PageError(error.status_code, error.detail) from None
    except RequestValidationError as error:
        raise PageError(422, describe_request(error)) from None
    except StoreUnavailable:
        raise PageError(503, N_("The database is unavailable.")) from None


def add_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(PageError)
    async def show(request: Request, error: PageError) -> Response:
        page: Page = getattr(request.state, "page", None) or Page(request)
        return error.render(page)

    @app.exception_handler(Redirect)
    async def follow_redirect(_: Request, redirect: Redirect) -> Response:
        return RedirectResponse(redirect.path, status_code=303)
