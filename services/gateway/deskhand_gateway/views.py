"""What the API shows of a ticket. Outside programs rely on these shapes."""

from collections.abc import Sequence
from typing import Annotated, Any, Protocol, Self

from fastapi import Query
from pydantic import AwareDatetime

from deskhand.contracts.after_sales import Claim, Effect
from deskhand.contracts.base import Contract
from deskhand.contracts.conversation import Feedback, Message
from deskhand.contracts.cost import Cost
from deskhand.contracts.enums import Author, HandoffReason, Stage, Status
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.facts import Arbitration, CustomerFact, Draft, Hit, Intent, Reply
from deskhand.contracts.ticket import TicketState
from deskhand.features.accounts import Caller, Scope
from deskhand.infra.telemetry import trace_id


class _HasId(Protocol):
    @property
    def id(self) -> str: ...


Limit = Annotated[int, Query(ge=1, le=200)]

_UNCLASSIFIED = Intent(label=None, confidence=0)


class _Outline(Contract):
    """What anyone may see who may see the ticket."""

    id: str
    status: Status
    stage: Stage
    subject: str | None
    body: str
    """The customer's first message."""
    customer_id: str | None
    created_at: AwareDatetime
    updated_at: AwareDatetime
    turn: int
    """How many of the customer's messages have needed an answer."""
    feedback: Feedback | None


def _outline(ticket: TicketState) -> dict[str, Any]:
    return {
        "id": ticket.id,
        "status": ticket.status,
        "stage": ticket.stage,
        "subject": ticket.subject,
        "body": ticket.messages[0].text,
        "customer_id": ticket.customer_id,
        "created_at": ticket.messages[0].at,
        "updated_at": ticket.updated_at,
        "turn": ticket.turn,
        "feedback": ticket.feedback,
    }


class PublicMessage(Contract):
    author: Author
    text: str
    asks: bool
    """It is a question to the customer, and no answer."""
    options: tuple[str, ...]
    """The orders that such a question lets the customer choose from."""
    at: AwareDatetime


class PublicReply(Contract):
    text: str
    automatic: bool


class PublicTicket(_Outline):
    """What a key without the scope `review` sees: only what the customer may.

    Citations are left out too, as one can be the id of another customer's ticket.
    """

    messages: tuple[PublicMessage, ...]
    reply: PublicReply | None
    """To the latest message. Set only once it has gone to the customer."""

    @classmethod
    def of(cls, ticket: TicketState) -> Self:
        fields = {**_outline(ticket), "messages": ticket.messages, "reply": ticket.context.reply}
        return cls.model_validate(fields, from_attributes=True)


class Ticket(_Outline):
    """All of a ticket. From `language` on, the fields describe its latest turn."""

    trace_id: str
    round: int
    """Rises with each turn and each decision. Send it with yours."""
    messages: tuple[Message, ...]
    actions: tuple[Effect, ...]
    cost: Cost
    verdict_of_customer: bool | None
    """Whether the latest answer helped, by feedback or by their words. Null: they are silent."""
    taken_over_by: str | None
    """Who answers it elsewhere. From then on, nothing is sent."""
    language: str | None
    intent: Intent
    articles: tuple[Hit, ...]
    """The best five, also when none is good enough to cite."""
    similar: tuple[Hit, ...]
    claim: Claim | None
    """What the customer asks about one of their orders, and the policy's verdict."""
    customer_facts: tuple[CustomerFact, ...]
    """What your own lookup skills found out about the customer."""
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
            **_outline(ticket),
            trace_id=trace_id(ticket.traceparent),
            round=ticket.round,
            messages=ticket.messages,
            actions=ticket.effects,
            cost=ticket.cost,
            verdict_of_customer=ticket.verdict_of_customer,
            taken_over_by=ticket.taken_over_by,
            claim=context.claim,
            customer_facts=context.customer_facts,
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


View = Ticket | PublicTicket


def view(ticket: TicketState, caller: Caller) -> View:
    """Return as much of the ticket as the caller's scopes allow."""
    return Ticket.of(ticket) if caller.may(Scope.REVIEW) else PublicTicket.of(ticket)


class Trail(Contract):
    messages: list[Envelope]
    """Causes before their effects."""


class Page[Item](Contract):
    items: list[Item]
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Null on the last."""


def page_of[Keyed: _HasId](found: Sequence[Keyed], limit: int) -> Page[Keyed]:
    """Return a page of `found`, which is sorted by id and was fetched with `limit` + 1."""
    next_cursor = found[limit - 1].id if len(found) > limit else None
    return Page(items=list(found[:limit]), next_cursor=next_cursor)
