"""Simulated customers and reviewers, who log all that the API tells them."""

import asyncio
import json
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import override

from drills.api import Api, UnexpectedResponse
from drills.client_log import AT_REST, Conversation, Decision, Json, Refund, Verdict, replies_in

STEP_TIMEOUT_SECONDS = 360
"""For each step of a conversation: longer than a ticket's budget."""
WRITES_AT_ONCE = 0.1
WRITES_LATER = 0.1
REVIEWED = 0.3
CLAIM = "My earbuds will not pair. I want my money back."

_CASES = Path(__file__).parents[1] / "tests/data/demo_cases.jsonl"


def demo_questions() -> list[str]:
    return sorted({json.loads(case)["body"] for case in _CASES.read_text("utf-8").splitlines()})


class Customer:
    """Opens one ticket and sees it through. What it sends follows from `name` and the answers."""

    def __init__(self, name: str, api: Api, questions: Sequence[str]) -> None:
        self._name, self._api = name, api
        self._random = Random(name)
        self._questions = self._random.sample(questions, 3)
        self.observed: Conversation | None = None
        """Set once the ticket is accepted."""
        self.served = False
        """Whether the ticket has been seen at rest."""
        self.error: str | None = None
        """What went wrong that the checker cannot see."""

    async def visit(self) -> None:
        """Take the ticket to rest, or else set `observed.overdue` or `error`."""
        try:
            await self._converse()
        except UnexpectedResponse as unexpected:
            self.error = str(unexpected)
        except TimeoutError:
            if self.observed:
                self.observed.overdue = True
            else:
                self.error = f"The ticket of {self._name} was never accepted."

    async def _converse(self) -> None:
        first, hasty, later = self._questions
        async with asyncio.timeout(STEP_TIMEOUT_SECONDS):
            ticket = await self._api.ticket("POST", "/v1/tickets", {"body": first}, key=self._name)
            self.observed = observed = Conversation(ticket["id"], [first])
            if self._random.random() < WRITES_AT_ONCE:
                await self._write(observed, hasty)
            ticket = await self._wait_until_at_rest(observed)
        self.served = True
        if self._random.random() < REVIEWED and ticket["stage"] == "needs_human":
            async with asyncio.timeout(STEP_TIMEOUT_SECONDS):
                await self._race_reviewers(observed, ticket)
                await self._wait_until_at_rest(observed)
        if self._random.random() < WRITES_LATER:
            async with asyncio.timeout(STEP_TIMEOUT_SECONDS):
                await self._write(observed, later)
                await self._wait_until_at_rest(observed)

    async def _write(self, observed: Conversation, text: str) -> None:
        path, key = (
            f"/v1/tickets/{observed.ticket_id}/messages",
            f"{self._name}:{len(observed.messages)}",
        )
        ticket = await self._api.ticket("POST", path, {"body": text}, key=key)
        observed.messages.append(text)
        observed.replies.update(replies_in(ticket["messages"]))

    async def _wait_until_at_rest(self, observed: Conversation) -> Json:
        """Return the ticket once it rests, which after a decision means that it is completed."""
        while True:
            ticket = await self._api.ticket("GET", f"/v1/tickets/{observed.ticket_id}?wait=5")
            observed.replies.update(replies_in(ticket["messages"]))
            decided = any(decision.turn == ticket["turn"] for decision in observed.decisions)
            if ticket["stage"] in (("completed",) if decided else AT_REST):
                return ticket

    async def _race_reviewers(self, observed: Conversation, ticket: Json) -> None:
        async def decide(request: Json, reply: str | None) -> None:
            path, turn = f"/v1/tickets/{observed.ticket_id}/review?wait=0", ticket["turn"]
            accepted, retried = await self._api.call(
                "POST", path, {**request, "round": ticket["round"]}
            )
            refused = Verdict.UNKNOWN if retried else Verdict.REFUSED
            observed.decisions.append(
                Decision(turn, reply, Verdict.ACCEPTED if accepted else refused)
            )

        choices: list[tuple[Json, str | None]] = [({"decision": "close"}, None)]
        choices += [({"decision": "edit", "reply": text}, text) for text in ("Yes.", "No.")]
        if ticket["draft"]:
            choices.append(({"decision": "approve"}, ticket["draft"]["text"]))
        await asyncio.gather(*(decide(*choice) for choice in self._random.sample(choices, 2)))


class RefundCustomer(Customer):
    """Asks for a refund of their one order. They confirm, or a reviewer approves."""

    def __init__(self, name: str, api: Api, order: str) -> None:
        super().__init__(name, api, [CLAIM] * 3)
        self._order = order

    @override
    async def _converse(self) -> None:
        async with asyncio.timeout(STEP_TIMEOUT_SECONDS):
            request = {"body": CLAIM, "customer_id": self._order}
            ticket = await self._api.ticket("POST", "/v1/tickets", request, key=self._name)
            self.observed = observed = Conversation(ticket["id"], [CLAIM])
            ticket = await self._wait_until_at_rest(observed)
        self.served = True
        if ticket["messages"][-1]["offer"]:
            async with asyncio.timeout(STEP_TIMEOUT_SECONDS):
                await self._write(observed, "Yes")
                ticket = await self._wait_until_at_rest(observed)
        if ticket["stage"] == "needs_human" and ticket["draft"] and ticket["draft"]["action"]:
            async with asyncio.timeout(STEP_TIMEOUT_SECONDS):
                path = f"/v1/tickets/{observed.ticket_id}/review?wait=0"
                await self._api.call("POST", path, {"decision": "approve"})
                await self._api.ticket("GET", f"/v1/tickets/{observed.ticket_id}?wait=60")
                ticket = await self._wait_until_at_rest(observed)
        observed.refund = Refund(self._order, asked=bool(ticket["actions"]))
