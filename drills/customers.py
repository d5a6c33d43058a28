"""Customers and reviewers, who write down all that the API tells them."""

import asyncio
import json
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import override

from drills.api import Api, Unexpected
from drills.record import AT_REST, Conversation, Decision, Json, Refund, Verdict, replies_in

PATIENCE_SECONDS = 360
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
        self.told: Conversation | None = None
        """Set once the ticket is accepted."""
        self.served = False
        """Whether the ticket has been seen at rest."""
        self.complaint: str | None = None
        """What went wrong that the checker cannot see."""

    async def visit(self) -> None:
        """Returns with the ticket at rest, or else with `told.overdue` or `complaint` set."""
        try:
            await self._converse()
        except Unexpected as error:
            self.complaint = str(error)
        except TimeoutError:
            if self.told:
                self.told.overdue = True
            else:
                self.complaint = f"The ticket of {self._name} was never accepted."

    async def _converse(self) -> None:
        first, hasty, later = self._questions
        async with asyncio.timeout(PATIENCE_SECONDS):
            ticket = await self._api.ticket("POST", "/v1/tickets", {"body": first}, key=self._name)
            self.told = told = Conversation(ticket["id"], [first])
            if self._random.random() < WRITES_AT_ONCE:
                await self._write(told, hasty)
            ticket = await self._rested(told)
        self.served = True
        if self._random.random() < REVIEWED and ticket["stage"] == "needs_human":
            async with asyncio.timeout(PATIENCE_SECONDS):
                await self._race_reviewers(told, ticket)
                await self._rested(told)
        if self._random.random() < WRITES_LATER:
            async with asyncio.timeout(PATIENCE_SECONDS):
                await self._write(told, later)
                await self._rested(told)

    async def _write(self, told: Conversation, text: str) -> None:
        path, key = f"/v1/tickets/{told.ticket_id}/messages", f"{self._name}:{len(told.messages)}"
        ticket = await self._api.ticket("POST", path, {"body": text}, key=key)
        told.messages.append(text)
        told.replies.update(replies_in(ticket["messages"]))

    async def _rested(self, told: Conversation) -> Json:
        """The ticket once it rests, which after a decision means that it is completed."""
        while True:
            ticket = await self._api.ticket("GET", f"/v1/tickets/{told.ticket_id}?wait=5")
            told.replies.update(replies_in(ticket["messages"]))
            decided = any(decision.turn == ticket["turn"] for decision in told.decisions)
            if ticket["stage"] in (("completed",) if decided else AT_REST):
                return ticket

    async def _race_reviewers(self, told: Conversation, ticket: Json) -> None:
        async def decide(request: Json, reply: str | None) -> None:
            path, turn = f"/v1/tickets/{told.ticket_id}/review?wait=0", ticket["turn"]
            accepted, retried = await self._api.call(
                "POST", path, {**request, "round": ticket["round"]}
            )
            refused = Verdict.UNKNOWN if retried else Verdict.REFUSED
            told.decisions.append(Decision(turn, reply, Verdict.ACCEPTED if accepted else refused))

        choices: list[tuple[Json, str | None]] = [({"decision": "close"}, None)]
        choices += [({"decision": "edit", "reply": text}, text) for text in ("Yes.", "No.")]
        if ticket["draft"]:
            choices.append(({"decision": "approve"}, ticket["draft"]["text"]))
        await asyncio.gather(*(decide(*choice) for choice in self._random.sample(choices, 2)))


class Claimant(Customer):
    """Wants the money for their one order back. They confirm, or a reviewer approves."""

    def __init__(self, name: str, api: Api, order: str) -> None:
        super().__init__(name, api, [CLAIM] * 3)
        self._order = order

    @override
    async def _converse(self) -> None:
        async with asyncio.timeout(PATIENCE_SECONDS):
            request = {"body": CLAIM, "customer_id": self._order}
            ticket = await self._api.ticket("POST", "/v1/tickets", request, key=self._name)
            self.told = told = Conversation(ticket["id"], [CLAIM])
            ticket = await self._rested(told)
        self.served = True
        if ticket["messages"][-1]["offer"]:
            async with asyncio.timeout(PATIENCE_SECONDS):
                await self._write(told, "Yes")
                ticket = await self._rested(told)
        if ticket["stage"] == "needs_human" and ticket["draft"] and ticket["draft"]["action"]:
            async with asyncio.timeout(PATIENCE_SECONDS):
                path = f"/v1/tickets/{told.ticket_id}/review?wait=0"
                await self._api.call("POST", path, {"decision": "approve"})
                await self._api.ticket("GET", f"/v1/tickets/{told.ticket_id}?wait=60")
                ticket = await self._rested(told)
        told.refund = Refund(self._order, asked=bool(ticket["actions"]))
