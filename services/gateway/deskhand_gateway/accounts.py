"""The calls for admins: users, API keys and the audit log."""

from fastapi import APIRouter, Response

from deskhand.contracts.base import Identifier
from deskhand.contracts.text import Label, OptionalLabel
from deskhand.features.accounts import (
    ApiKey,
    ApiKeys,
    AuditEntry,
    AuditLog,
    IssuedKey,
    NewKey,
    NewUser,
    User,
    UserChange,
    Users,
)
from deskhand.infra.store import Database
from deskhand_gateway.access import By
from deskhand_gateway.views import Limit, Page, page_of


def account_routes(database: Database, keys: ApiKeys) -> APIRouter:
    router = APIRouter(tags=["accounts"])
    users, audit = Users(database), AuditLog(database)

    @router.get("/users")
    async def list_users() -> Page[User]:
        """List everyone who has an account for the console, in order of name."""
        return Page(items=await users.all(), next_cursor=None)

    @router.post("/users", status_code=201)
    async def add_user(request: NewUser, by: By) -> User:
        return await users.add(request, by=by)

    @router.patch("/users/{name}")
    async def change_user(name: str, request: UserChange, by: By) -> User:
        """Change a user. The last admin can be neither disabled nor made a reviewer."""
        return await users.change(name, request, by=by)

    @router.delete("/users/{name}", status_code=204)
    async def delete_user(name: str, by: By) -> None:
        """Delete a user and end their sessions. Their name stays on what they did."""
        await users.delete(name, by=by)

    @router.get("/keys")
    async def list_keys() -> Page[ApiKey]:
        """List the API keys, the oldest first. `DESKHAND_API_KEY` is not among them."""
        return Page(items=await keys.all(), next_cursor=None)

    @router.post("/keys", status_code=201)
    async def issue_key(request: NewKey, response: Response, by: By) -> IssuedKey:
        """Issue an API key. The response is the only place where it is ever shown."""
        response.headers["Cache-Control"] = "no-store"
        return await keys.issue(request, by=by)

    @router.delete("/keys/{id}", status_code=204)
    async def revoke_key(id: Label, by: By) -> None:
        """Revoke an API key. Every replica refuses it within a second."""
        await keys.revoke(id, by=by)

    @router.get("/audit")
    async def list_audit_log(
        limit: Limit = 50,
        cursor: Identifier | None = None,
        by: OptionalLabel = None,
        subject: OptionalLabel = None,
    ) -> Page[AuditEntry]:
        """List who changed what, the newest first. Decisions on a ticket are in its trail."""
        found = await audit.page(before=cursor, limit=limit + 1, by=by, subject=subject)
        return page_of(found, limit)

    return router
