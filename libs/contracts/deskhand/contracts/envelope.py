"""The one envelope that every message travels in, and where it goes."""

from datetime import datetime, timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, Field, model_validator

from deskhand.contracts.base import Contract, Identifier, Name
from deskhand.contracts.cost import Allowance, ModelCall
from deskhand.contracts.enums import ORCHESTRATOR, ErrorCode, Performative
from deskhand.contracts.ids import derive_id
from deskhand.contracts.payloads import CustomerWrote, Payload, Task
from deskhand.contracts.senders import may_send

BROADCAST = "broadcast"
INTAKE = "intake"
"""Customers' messages wait here, apart from agents' answers, until there is room for them."""
SHADOWS = "shadows"
"""What is said for a shadow comes here in place of the orchestrator, and so reaches no ticket."""

MAX_HOPS = 10
MAX_ROUNDS = 5


def strictly_after(earlier: datetime, now: datetime) -> datetime:
    """Return `now`, or just after `earlier` if that is later: an effect must follow its cause."""
    return now if now > earlier else earlier + timedelta.resolution


class Envelope(Contract):
    """A message between services."""

    msg_id: Identifier
    conversation_id: Identifier
    """The ticket's id, and the Kafka key."""
    sender: Name
    receivers: tuple[Name, ...]
    """Empty is a broadcast."""
    performative: Performative
    payload: Payload
    timestamp: AwareDatetime
    """Always later than that of the message which caused this one."""
    reply_by: AwareDatetime | None = None
    in_reply_to: Identifier | None = None
    hops: Annotated[int, Field(ge=0)] = 0
    """How many messages have gone between agents since the orchestrator's task."""
    rounds: dict[Name, int] = Field(default_factory=dict)
    """How often each agent has acted in that chain."""
    on_behalf_of: Envelope | None = None
    """The task that an agent is working on when it asks another agent. The answer brings it back,
    so that the asker holds no state in between. It is never stored."""
    allowance: Allowance | None = None
    """What the receiver of a task may spend on language models."""
    calls: Annotated[tuple[ModelCall, ...], Field(max_length=1_000)] = ()
    """What the sender has spent on them, for this message."""
    method: Annotated[str, Field(max_length=1_000)] | None = None
    """The agent's version and the models behind an answer. Autonomy is earned per method."""
    shadow: bool = False
    """A copy of a task for an agent on probation, or what that leads to. It is only compared."""
    schema_version: Literal[1] = 1

    @model_validator(mode="after")
    def _is_permitted(self) -> Self:
        if self.performative is not self.payload.performative:
            raise ValueError(
                f"performative: {self.payload.kind} is sent as {self.payload.performative}"
            )
        if not may_send(self.sender, self.payload):
            raise ValueError(f"sender: {self.sender} may not send {self.payload.kind}")
        return self

    @property
    def addresses(self) -> set[str]:
        """Where to deliver this. The orchestrator gets all that others say, for the trail."""
        if isinstance(self.payload, CustomerWrote):
            return {INTAKE}
        receivers = set(self.receivers or [BROADCAST])
        if self.sender == ORCHESTRATOR:
            return receivers - {ORCHESTRATOR}
        if self.shadow:
            return receivers - {ORCHESTRATOR} or {SHADOWS}
        return receivers | {ORCHESTRATOR}

    @property
    def expires_at(self) -> datetime | None:
        """When this task stops being worth doing."""
        return self.reply_by if isinstance(self.payload, Task) and self.payload.perishable else None

    @property
    def origin(self) -> Envelope:
        """The orchestrator's task that this message's chain began with."""
        return self.on_behalf_of.origin if self.on_behalf_of else self

    def exceeded_limit(self, receiver: str) -> ErrorCode | None:
        """Return the limit on hops or rounds that forbids `receiver` to act on this, if any."""
        if self.hops > MAX_HOPS:
            return ErrorCode.HOP_LIMIT
        return ErrorCode.ROUND_LIMIT if self.rounds.get(receiver, 0) >= MAX_ROUNDS else None

    def answer(
        self, payload: Payload, *, sender: str, now: datetime, last: Envelope | None = None
    ) -> Envelope:
        """Return the answer to this task. `last` is its chain's latest message, if any."""
        chain = {"in_reply_to": self.msg_id, "on_behalf_of": self.on_behalf_of}
        return (last or self)._next(payload, sender, self.sender, now, chain)

    def consult(
        self, agent: str, question: Payload, *, sender: str, now: datetime, last: Envelope
    ) -> Envelope:
        """Return a question to another agent, for this task and under its deadline."""
        chain = {"reply_by": self.reply_by, "on_behalf_of": self}
        return last._next(question, sender, agent, now, chain)

    def _next(
        self, payload: Payload, sender: str, receiver: str, now: datetime, chain: dict[str, Any]
    ) -> Envelope:
        """Return the chain's next message. Its id is derived, so a repeat is a duplicate."""
        return Envelope(
            msg_id=derive_id(self.msg_id, sender, receiver, payload.kind),
            conversation_id=self.conversation_id,
            sender=sender,
            receivers=(receiver,),
            performative=payload.performative,
            payload=payload,
            timestamp=strictly_after(self.timestamp, now),
            hops=self.hops + 1,
            rounds=self.rounds | {sender: self.rounds.get(sender, 0) + 1},
            shadow=self.shadow,
            **chain,
        )

    def for_storage(self) -> str:
        """Return JSON without the parts that only save work in transit."""
        return self.model_dump_json(exclude={"on_behalf_of": True, "payload": {"embedding"}})
