"""The one envelope that every message travels in, and where it goes."""

from datetime import datetime, timedelta
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, Field, model_validator

from deskhand.contracts.ids import derive_id
from deskhand.contracts.model import Contract, Identifier, Name
from deskhand.contracts.payloads import Payload
from deskhand.contracts.vocabulary import ORCHESTRATOR, Performative

BROADCAST = "broadcast"


def after(earlier: datetime, now: datetime) -> datetime:
    """`now`, moved on if need be, so that an effect follows its cause whatever the clocks say."""
    return max(now, earlier + timedelta(microseconds=1))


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
    """How many messages lie between this one and the orchestrator's task."""
    on_behalf_of: "Envelope | None" = None
    """The task that an agent is working on when it asks another agent. The answer brings it back,
    so that the asker holds no state in between. It is never stored."""
    schema_version: Literal[1] = 1

    @model_validator(mode="after")
    def _performative_fits_payload(self) -> Self:
        if self.performative is not self.payload.performative:
            raise ValueError(
                f"performative: {self.payload.kind} is sent as {self.payload.performative}"
            )
        return self

    @property
    def addresses(self) -> set[str]:
        """Where to deliver this. The orchestrator gets all that others say, for the trail."""
        receivers = set(self.receivers or [BROADCAST])
        if self.sender == ORCHESTRATOR:
            return receivers - {ORCHESTRATOR}
        return receivers | {ORCHESTRATOR}

    def answer(self, payload: Payload, *, sender: str, now: datetime) -> "Envelope":
        """The answer to this task. Answering twice gives the same id."""
        return Envelope(
            msg_id=derive_id(self.msg_id, sender, payload.kind),
            conversation_id=self.conversation_id,
            sender=sender,
            receivers=(self.sender,),
            performative=payload.performative,
            payload=payload,
            timestamp=after(self.timestamp, now),
            in_reply_to=self.msg_id,
            hops=self.hops + 1,
            on_behalf_of=self.on_behalf_of,
        )

    def consult(self, agent: str, question: Payload, *, sender: str, now: datetime) -> "Envelope":
        """A question to another agent, for this task and under its deadline."""
        return Envelope(
            msg_id=derive_id(self.msg_id, sender, agent, question.kind),
            conversation_id=self.conversation_id,
            sender=sender,
            receivers=(agent,),
            performative=question.performative,
            payload=question,
            timestamp=after(self.timestamp, now),
            reply_by=self.reply_by,
            hops=self.hops + 1,
            on_behalf_of=self,
        )

    def for_storage(self) -> str:
        """JSON without the parts that only save work in transit."""
        return self.model_dump_json(exclude={"on_behalf_of": True, "payload": {"embedding"}})
