"""The pages for signing in and out, creating the first admin, and changing one's password."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Response
from pydantic import SecretStr, ValidationError

from deskhand.features.accounts import AccountRefusal, ApiKeys, NewUser, Session, Sessions, Users
from deskhand.features.accounts.users import SHORTEST_PASSWORD
from deskhand_review.web.access import LOGIN, SESSION_COOKIE, SignedIn, Visitor
from deskhand_review.web.page import ROOT, Page

FormText = Annotated[str, Form()]


def sign_in_routes(sessions: Sessions, users: Users, keys: ApiKeys) -> APIRouter:
    router = APIRouter()

    async def form(page: Page, name: str = "", error: Exception | None = None) -> Response:
        template = "web/login" if await users.has_admin() else "web/setup"
        return render_account_form(page, template, error, name=name)

    @router.get("/login")
    async def show_login(page: Visitor) -> Response:
        return await form(page)

    @router.post("/login")
    async def sign_in(
        page: Visitor,
        name: FormText = "",
        password: FormText = "",
        key: FormText = "",
        next: str = "",
    ) -> Response:
        """Sign the user in. With `key`, first create them as the first admin."""
        try:
            if key:
                user = NewUser(name=name, password=SecretStr(password))
                await users.add_first_admin(user, key=await keys.identify(key.strip()))
            session = await sessions.sign_in(name, password, address=page.address)
        except (AccountRefusal, ValidationError) as error:
            return await form(page, name, error)
        return _start_session(page, session, next if next.startswith(f"{ROOT}/") else ROOT)

    @router.post("/logout")
    async def sign_out(page: SignedIn) -> Response:
        await sessions.sign_out(page.request.cookies[SESSION_COOKIE])
        response = page.redirect(LOGIN)
        response.delete_cookie(SESSION_COOKIE, path=ROOT)
        return response

    @router.get("/password")
    async def show_password(page: SignedIn) -> Response:
        return render_account_form(page, "web/password", None)

    @router.post("/password")
    async def change_password(
        page: SignedIn, current: FormText = "", new: FormText = ""
    ) -> Response:
        assert page.session
        try:
            session = await sessions.change_password(
                page.session, current=current, new=new, address=page.address
            )
        except (AccountRefusal, ValidationError) as error:
            return render_account_form(page, "web/password", error)
        notice = page.gettext("Your password is changed, and your other sessions have ended.")
        return _start_session(page, session, ROOT, notice)

    return router


def render_account_form(
    page: Page, template: str, error: Exception | None, **values: Any
) -> Response:
    """Render a page with an account form, and the reason if it was refused."""
    values["shortest_password"] = SHORTEST_PASSWORD
    if isinstance(error, ValidationError):
        text = _validation_message(page, error)
        return page.render(template, status=422, error=text, **values)
    if isinstance(error, AccountRefusal):
        text = page.gettext(str(error))
        response = page.render(template, status=error.status, error=text, **values)
        response.headers.update(error.headers)
        return response
    return page.render(template, **values)


def _validation_message(page: Page, error: ValidationError) -> str:
    field = error.errors()[0]["loc"][0]
    if field == "password":
        return page.gettext("A password has {least} to 256 characters.", least=SHORTEST_PASSWORD)
    if field == "scopes":
        return page.gettext("Choose what the key may do.")
    return page.gettext("A name has up to 64 letters, digits and _ . @ + -, and no spaces.")


def _start_session(page: Page, session: Session, path: str, notice: str | None = None) -> Response:
    response = page.redirect(path, notice=notice)
    page.set_cookie(response, SESSION_COOKIE, session.token)
    return response
