"""The errors with which the ticket service refuses a request."""

from deskhand.contracts.refusal import Refusal


class UnknownTicket(Refusal):
    status, message = 404, "There is no ticket with this id."


class KeyReused(Refusal):
    status, message = 422, "This Idempotency-Key was used for a different request. Use a new key."


class Backlogged(Refusal):
    """Too many accepted messages are waiting for the orchestrator."""

    status, retry_after = 429, 5

    def __init__(self, limit: int) -> None:
        super().__init__(f"{limit:,} messages are waiting, which is the limit. Try again shortly.")
