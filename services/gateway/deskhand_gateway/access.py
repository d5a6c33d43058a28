"""Authenticates and authorises calls. A call needs the scope `admin` unless it names others."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated, Any, override

from fastapi import Depends, HTTPException, Request
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPBearer

from deskhand.features.accounts import ApiKeys, Caller, Scope

SCOPES = "x-scopes"
_CHALLENGE = {"WWW-Authenticate": "Bearer"}

_Identify = Callable[[], Awaitable[Caller | None]]


def requires_scope(*scopes: Scope) -> dict[str, Any]:
    """Return a route's `openapi_extra`, which both documents and enforces its scopes."""
    return {SCOPES: list(scopes)}


class ApiKeyAuth(HTTPBearer):
    """Checks the API key and its scopes, as the dependency of every call under /v1."""

    def __init__(self, keys: ApiKeys) -> None:
        about = f"An API key with the scope `admin`, or with one of the call's `{SCOPES}`."
        super().__init__(scheme_name="ApiKey", description=about, auto_error=False)
        self._keys = keys

    @override
    async def __call__(self, request: HTTPConnection) -> None:
        bearer = await super().__call__(request)
        if bearer is None:
            raise HTTPException(401, "Send the header Authorization: Bearer KEY.", _CHALLENGE)
        caller = await self._keys.identify(bearer.credentials)
        if caller is None:
            raise HTTPException(401, "The API key is wrong, or was revoked.", _CHALLENGE)
        scopes = [*(request.scope["route"].openapi_extra or {}).get(SCOPES, ()), Scope.ADMIN]
        if not any(map(caller.may, scopes)):
            raise HTTPException(403, f"This call needs a key with the scope {' or '.join(scopes)}.")
        request.state.caller = caller
        request.state.identify = partial(self._keys.identify, bearer.credentials)


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


async def _name(request: Request) -> str:
    return (await _caller(request)).name


async def _identify(request: Request) -> _Identify:
    identify: _Identify = request.state.identify
    return identify


Calling = Annotated[Caller, Depends(_caller)]
By = Annotated[str, Depends(_name)]
"""The caller's name, for the record of who did what."""
Recheck = Annotated[_Identify, Depends(_identify)]
"""For a call that goes on: gives the caller again, or None once the key is revoked."""
