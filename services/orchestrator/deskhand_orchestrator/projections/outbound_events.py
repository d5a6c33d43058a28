"""Puts what outside systems must hear of in their outbox."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Insert, bindparam, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.enums import Stage, Status
from deskhand.contracts.events import EventData, EventType, TicketEvent
from deskhand.contracts.ids import new_id
from deskhand.contracts.payloads import CustomerRated, CustomerWrote, ReviewerDecided
from deskhand.contracts.ticket import TicketState
from deskhand.features.deliveries.outbox import DeliveryState
from deskhand.infra.settings import Settings
from deskhand.infra.store import Database
from deskhand.infra.store.tables.deliveries import deliveries, helpdesk_links
from deskhand_orchestrator.change import Change

FOR_HELPDESKS = {EventType.HANDED_OFF, EventType.REPLIED, EventType.TAKEN_OVER, EventType.CLOSED}
NAMELESS = "a reviewer"


class OutboundEvents:
    """The projection that queues a ticket's events for webhooks and helpdesks."""

    def __init__(self, database: Database, settings: Settings) -> None:
        endpoints = settings.webhooks.destinations.items()
        # None stands for the helpdesk that the ticket came from, if it came from one.
        self._listeners: dict[EventType, list[str | None]] = {
            kind: [name for name, endpoint in endpoints if kind in endpoint.events]
            for kind in EventType
        }
        if settings.helpdesks.any:
            for kind in FOR_HELPDESKS:
                self._listeners[kind].append(None)
        self._wanted = any(self._listeners.values())
        self._insert = _insertion()

    async def write(self, connection: AsyncConnection, changes: Sequence[Change]) -> None:
        """Add the deliveries, within the transaction that commits `changes`, so exactly once."""
        if self._wanted and (rows := list(self._rows(changes))):
            await connection.execute(self._insert, rows)

    def _rows(self, changes: Sequence[Change]) -> Iterator[dict[str, object]]:
        now = datetime.now(UTC)
        for change in changes:
            for place, (kind, particulars) in enumerate(events_in(change)):
                if not (listeners := self._listeners[kind]):
                    continue
                data = _data(change.after, **particulars)
                row = {
                    "ticket_id": data.id,
                    "type": kind.value,
                    "body": TicketEvent(type=kind, timestamp=now, data=data).model_dump_json(),
                    "state": DeliveryState.PENDING.value,
                    "attempts": 0,
                    "arrived": False,
                    "created_at": now,
                    "due_at": now,
                }
                for listener in listeners:
                    yield {**row, "id": _delivery_id(change.after, place), "endpoint": listener}


def events_in(change: Change) -> Iterator[tuple[EventType, dict[str, Any]]]:
    """Yield the events in a change, in order, each with the fields that only it has."""
    before, event, after, _ = change
    if after.expect:
        return
    news = event.payload if event and event.msg_id not in before.heard else None
    context = after.context
    if event and isinstance(news, CustomerWrote):
        message = next((m for m in reversed(after.messages) if m.at == event.timestamp), None)
        yield EventType.CUSTOMER_WROTE if before.heard else EventType.CREATED, {"message": message}
    if isinstance(news, CustomerRated):
        yield EventType.RATED, {"feedback": news.feedback}
    if sent := after.sent_since(before):
        by = None if context.reply and context.reply.automatic else sent.by or NAMELESS
        yield EventType.REPLIED, {"message": sent, "by": by}
    waited = before.stage is Stage.NEEDS_HUMAN and before.round == after.round
    if after.stage is Stage.NEEDS_HUMAN and not waited:
        yield EventType.HANDED_OFF, {"handoff": context.handoff, "draft": context.draft}
    if after.taken_over_by and not before.taken_over_by:
        yield EventType.TAKEN_OVER, {"by": after.taken_over_by}
    if after.status is Status.CLOSED and before.status is not Status.CLOSED:
        by = (news.by or NAMELESS) if isinstance(news, ReviewerDecided) else None
        yield EventType.CLOSED, {"handoff": context.handoff, "by": by}


def _data(ticket: TicketState, **particulars: Any) -> EventData:
    return EventData(
        id=ticket.id,
        status=ticket.status,
        stage=ticket.stage,
        turn=ticket.turn,
        round=ticket.round,
        subject=ticket.subject,
        customer_id=ticket.customer_id,
        intent=ticket.context.intent,
        actions=ticket.effects,
        in_review=ticket.in_review_since is not None,
        **particulars,
    )


def _delivery_id(ticket: TicketState, place: int) -> str:
    """Return an id that sorts a ticket's deliveries by event, even if replicas' clocks differ."""
    moment = round(ticket.updated_at.timestamp() * 1_000_000)
    return f"{moment:014x}{len(ticket.heard) % 0x1000:03x}{place:x}{new_id()[-14:]}"


def _insertion() -> Insert:
    """Build the insert, which adds no row for the helpdesk of a ticket that has none."""
    columns = ("id", "ticket_id", "type", "body", "state", "attempts", "arrived")
    given = {
        name: bindparam(name, type_=deliveries.c[name].type)
        for name in (*columns, "created_at", "due_at")
    }
    helpdesk = select(helpdesk_links.c.helpdesk).filter_by(ticket_id=given["ticket_id"])
    endpoint = bindparam("endpoint", type_=deliveries.c.destination.type)
    destination = func.coalesce(endpoint, helpdesk.scalar_subquery())
    rows = select(*given.values(), destination).where(destination.is_not(None))
    return insert(deliveries).from_select([*given, "destination"], rows)
