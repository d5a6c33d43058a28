"""The pages for users, API keys and the audit log."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response
from pydantic import SecretStr, ValidationError

from deskhand.contracts.base import Identifier
from deskhand.contracts.ids import new_id
from deskhand.contracts.text import Label, OptionalLabel
from deskhand.features.accounts import (
    AccountRefusal,
    ApiKeys,
    AuditLog,
    IssuedKey,
    NewKey,
    NewUser,
    Scope,
    UserChange,
    UserRole,
    Users,
)
from deskhand_review.web.access import Admin
from deskhand_review.web.page import ROOT, Page
from deskhand_review.web.sign_in import FormText, render_account_form
from deskhand_review.web.translation import N_

PAGE_SIZE = 50

SCOPES = {
    Scope.SUBMIT: N_("Submit tickets, and see what their customers may see"),
    Scope.REVIEW: N_("See drafts and trails, and decide on tickets"),
    Scope.DOCUMENTS: N_("Read and change articles, past tickets, cases and orders"),
    Scope.ADMIN: N_("Everything, including accounts and settings"),
}


def user_routes(users: Users) -> APIRouter:
    router = APIRouter(prefix="/accounts")

    async def render(page: Page, error: Exception | None = None) -> Response:
        return render_account_form(page, "admin/accounts/users", error, users=await users.all())

    @router.get("")
    async def show_users(page: Admin) -> Response:
        return await render(page)

    @router.post("")
    async def change_user(
        page: Admin,
        action: Annotated[Literal["add", "change", "disable", "enable", "delete"], Form()],
        name: FormText = "",
        password: FormText = "",
        role: Annotated[UserRole, Form()] = UserRole.REVIEWER,
        shown_role: Annotated[UserRole | None, Form()] = None,
    ) -> Response:
        """Add, change or delete a user.

        The role changes only if the admin chose another than the page showed.
        """
        secret = SecretStr(password)
        try:
            if action == "add":
                await users.add(NewUser(name=name, password=secret, role=role), by=page.name)
            elif action == "change":
                chosen = role != shown_role if shown_role else not password
                change = UserChange(
                    role=role if chosen else None, password=secret if password else None
                )
                await users.change(name, change, by=page.name)
            elif action == "delete":
                await users.delete(name, by=page.name)
            else:
                await users.change(name, UserChange(disabled=action == "disable"), by=page.name)
        except (AccountRefusal, ValidationError) as error:
            return await render(page, error)
        return page.redirect(f"{ROOT}/accounts", notice=page.gettext("The change is saved."))

    return router


def key_routes(keys: ApiKeys) -> APIRouter:
    router = APIRouter(prefix="/accounts/keys")

    async def render(
        page: Page, error: Exception | None = None, issued: IssuedKey | None = None
    ) -> Response:
        values = {"keys": await keys.all(), "issued": issued, "scopes": SCOPES}
        return render_account_form(page, "admin/accounts/keys", error, next_id=new_id(), **values)

    @router.get("")
    async def show_keys(page: Admin) -> Response:
        return await render(page)

    @router.post("")
    async def issue_key(
        page: Admin,
        name: FormText = "",
        scopes: Annotated[tuple[Scope, ...], Form()] = (),
        key_id: Annotated[Identifier | None, Form()] = None,
    ) -> Response:
        """Issue a key, and show it in this response alone: never in a URL or a cookie.

        The form names the key's id, so sending it again issues nothing.
        """
        try:
            issued = await keys.issue(NewKey(name=name, scopes=scopes), by=page.name, key_id=key_id)
        except (AccountRefusal, ValidationError) as error:
            return await render(page, error)
        return await render(page, issued=issued)

    @router.post("/{key_id}/revoke")
    async def revoke_key(page: Admin, key_id: Label) -> Response:
        await keys.revoke(key_id, by=page.name)
        return page.redirect(f"{ROOT}/accounts/keys", notice=page.gettext("The key is revoked."))

    return router


def audit_routes(audit: AuditLog) -> APIRouter:
    router = APIRouter()

    @router.get("/accounts/audit")
    async def show_audit_log(
        page: Admin, before: Identifier | None = None, by: Annotated[OptionalLabel, Query()] = None
    ) -> Response:
        entries = await audit.page(before=before, limit=PAGE_SIZE + 1, by=by)
        following = entries[PAGE_SIZE - 1].id if len(entries) > PAGE_SIZE else None
        return page.render(
            "admin/accounts/audit", entries=entries[:PAGE_SIZE], following=following, by=by
        )

    return router
