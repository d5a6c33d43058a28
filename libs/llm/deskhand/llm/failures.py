"""The ways in which asking a model ends without an answer. None holds a ticket's text."""

from deskhand.contracts.enums import ErrorCode
from deskhand.contracts.payloads import Failed

ADVICE = {
    "http_401": "Check api_key.",
    "http_402": "Check the account's balance.",
    "http_403": "Check api_key, and that it may use this model.",
    "http_404": "Check model, and base_url, which usually ends in /v1.",
}
"""For the failures that last until the operator acts, by code."""


class NoAnswer(Exception):
    """No model gave a valid answer in time. There is still time to answer without one."""


class OverBudget(Exception):
    """The job's allowance does not cover another request."""

    @property
    def failure(self) -> Failed:
        """The answer that an agent gives, for the ticket to go to a person."""
        return Failed(code=ErrorCode.OVER_BUDGET, detail=str(self))


class RequestFailed(Exception):
    """One request brought no completion. `code` is a word for metrics and the trail."""

    def __init__(self, code: str, *, retry_after: float | None = None, outage: bool = True) -> None:
        super().__init__(code)
        self.code = code
        self.retry_after = retry_after
        """Seconds after which the same question is worth asking again, if it is."""
        self.outage = outage
        """Whether other questions are likely to fail too."""
