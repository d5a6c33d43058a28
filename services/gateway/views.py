"""What the API shows of a ticket. Outside programs rely on these shapes."""

from collections.abc import Sequence
from typing import Annotated, Generic, Protocol, Self, TypeVar

from fastapi import Query
from pydantic import AwareDatetime

from deskhand.contracts.after_sales import Claim, Effect
from deskhand.contracts.cost import Cost
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.facts import Arbitration, Draft, Hit, Intent, Reply
from deskhand.contracts.model import Contract
from deskhand.contracts.ticket import Message, TicketState
from deskhand.contracts.vocabulary import HandoffReason, Stage, Status
from deskhand.telemetry import trace_id


class _HasId(Protocol):
    @property
    def id(self) -> str: ...


Limit = Annotated[int, Query(ge=1, le=200)]
Item = TypeVar("Item")
Keyed = TypeVar("Keyed", bound=_HasId)

_UNCLASSIFIED = Intent(label=None, confidence=0)


class Ticket(Contract):
    """A ticket. From `language` on, the fields describe its latest turn."""

    id: str
    status: Status
    stage: Stage
    subject: str | None
    body: str
    """The customer's first message."""
    customer_id: str | None
    trace_id: str
    created_at: AwareDatetime
    updated_at: AwareDatetime
    turn: int
    """How many messages the customer has written."""
    round: int
    """Rises with each such message and each decision. Send it with yours."""
    messages: tuple[Message, ...]
    actions: tuple[Effect, ...]
    cost: Cost
    language: str | None
    intent: Intent
    articles: tuple[Hit, ...]
    """The best five, also when none is good enough to cite."""
    similar: tuple[Hit, ...]
    claim: Claim | None
    """What the customer asks about one of their orders, and the policy's verdict."""
    arbitration: Arbitration | None
    draft: Draft | None
    reply: Reply | None
    """Set only once it has gone to the customer."""
    handoff_reason: HandoffReason | None
    handoff_detail: str | None

    @classmethod
    def of(cls, ticket: TicketState) -> Self:
        context, handoff = ticket.context, ticket.context.handoff
        return cls(
            id=ticket.id,
            status=ticket.status,
            stage=ticket.stage,
            subject=ticket.subject,
            body=ticket.messages[0].text,
            customer_id=ticket.customer_id,
            trace_id=trace_id(ticket.traceparent),
            created_at=ticket.messages[0].at,
            updated_at=ticket.updated_at,
            turn=ticket.turn,
            round=ticket.round,
            messages=ticket.messages,
            actions=ticket.effects,
            cost=ticket.cost,
            claim=context.claim,
            language=context.language,
            intent=context.intent or _UNCLASSIFIED,
            articles=context.articles,
            similar=context.similar,
            arbitration=context.arbitration,
            draft=context.draft,
            reply=context.reply,
            handoff_reason=handoff.reason if handoff else None,
            handoff_detail=handoff.detail if handoff else None,
        )


class Trail(Contract):
    messages: list[Envelope]
    """Causes before their effects."""


class Page(Contract, Generic[Item]):
    items: list[Item]
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Null on the last."""


def page_of(found: Sequence[Keyed], limit: int) -> "Page[Keyed]":
    """`found` is in order of id, and was fetched with `limit` + 1 to see whether more follow."""
    next_cursor = found[limit - 1].id if len(found) > limit else None
    return Page(items=list(found[:limit]), next_cursor=next_cursor)
