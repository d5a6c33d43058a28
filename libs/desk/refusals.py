"""Why the desk turns a request down."""

from deskhand.contracts.refusal import Refusal as Refusal


class UnknownTicket(Refusal):
    status, message = 404, "There is no ticket with this id."


class Conflict(Refusal):
    """The ticket is not in a state that allows this."""

    status = 409


class KeyReused(Refusal):
    status, message = 422, "This Idempotency-Key was used for a different request. Use a new key."


class Backlogged(Refusal):
    status, retry_after = 429, 5

    def __init__(self, limit: int) -> None:
        super().__init__(f"{limit:,} messages are waiting, which is the limit. Try again shortly.")
