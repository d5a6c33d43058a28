"""The parameters that several calls take."""

from typing import Annotated

from fastapi import Header, Query

from deskhand.features.accounts import Caller

Wait = Annotated[
    float,
    Query(ge=0, le=60, description="Wait up to this many seconds for the ticket to come to rest."),
]
IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=255,
        description="Repeating a request with the same key does nothing more.",
    ),
]


def caller_scoped_key(caller: Caller, key: str | None) -> str | None:
    """Scope an idempotency key to its caller, so that none can replay another's request."""
    return key and f"{caller.name}:{key}"
