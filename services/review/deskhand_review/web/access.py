"""Access control for pages.

A route takes a `Visitor`, a `SignedIn` or an `Admin`, and gets its Page.
"""

from typing import Annotated
from urllib.parse import urlencode, urlsplit

from fastapi import Depends, Request

from deskhand.features.accounts import Session, Sessions
from deskhand_review.web.errors import PageError, Redirect
from deskhand_review.web.page import ROOT, Page
from deskhand_review.web.translation import N_

SESSION_COOKIE = "deskhand_session"
LOGIN = f"{ROOT}/login"


async def _visitor(request: Request) -> Page:
    """Return the request's Page.

    No other site may send a form here, not even the one that signs in.
    """
    page = request.state.page = Page(request)
    if request.method != "GET" and request.headers.get("Sec-Fetch-Site") == "cross-site":
        raise PageError(403, N_("This form came from another site."))
    return page


Visitor = Annotated[Page, Depends(_visitor)]


async def session_of(request: Request) -> Session | None:
    """Return the session that the request's cookie names, if it is valid."""
    sessions: Sessions = request.app.state.sessions
    token = request.cookies.get(SESSION_COOKIE)
    return await sessions.look_up(token) if token else None


async def signed_in(page: Visitor) -> Page:
    """Return the Page of a signed-in user, or redirect to the login page.

    Anything but a GET must carry the token that the macro `csrf` puts in a form.
    """
    request = page.request
    page.session = await session_of(request)
    if page.session is None:
        if page.is_live_update:
            raise PageError(401, N_("Your session has ended."))
        raise Redirect(f"{LOGIN}?{urlencode({'next': _return_path(request)})}")
    if request.method != "GET":
        sent = (await request.form()).get("form_token")
        if not page.session.has_csrf_token(str(sent)):
            raise PageError(403, N_("This form is out of date. Go back, reload, and try again."))
    return page


SignedIn = Annotated[Page, Depends(signed_in)]


async def _admin(page: SignedIn) -> Page:
    if not page.is_admin:
        raise PageError(403, N_("Only an admin may do this."))
    return page


Admin = Annotated[Page, Depends(_admin)]


def _return_path(request: Request) -> str:
    """Return the page to come back to after signing in.

    For a form, that is the page that it was on.
    """
    url = str(request.url) if request.method == "GET" else request.headers.get("Referer", "")
    try:
        return urlsplit(url)._replace(scheme="", netloc="").geturl()
    except ValueError:
        return ROOT
