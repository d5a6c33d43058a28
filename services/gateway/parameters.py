"""The parameters that several calls take."""

from typing import Annotated

from fastapi import Depends, Header, Query

from deskhand.accounts import Caller
from deskhand.services.gateway.access import Calling

Wait = Annotated[
    float,
    Query(ge=0, le=60, description="Wait up to this many seconds for the ticket to come to rest."),
]
_KeyHeader = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=255,
        description="Repeating a request with the same key does nothing more.",
    ),
]


def own_key(caller: Caller, key: str | None) -> str | None:
    """Each caller has idempotency keys of its own, so none can replay another's request."""
    return key and f"{caller.name}:{key}"


async def _idempotency_key(caller: Calling, key: _KeyHeader = None) -> str | None:
    return own_key(caller, key)


IdempotencyKey = Annotated[str | None, Depends(_idempotency_key)]
