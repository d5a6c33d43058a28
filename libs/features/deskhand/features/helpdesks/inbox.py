"""Turns what a helpdesk reports into tickets. Any report may come twice, late or never."""

from contextlib import suppress

from deskhand.contracts.enums import Stage
from deskhand.contracts.refusal import Conflict
from deskhand.contracts.ticket import TicketState
from deskhand.features.deliveries.outbox import Outbox
from deskhand.features.helpdesks.connector import Connector, HelpdeskEvent, IncomingMessage
from deskhand.features.helpdesks.links import HelpdeskLink, HelpdeskLinks
from deskhand.features.tickets import KeyReused, TicketService, UnknownTicket
from deskhand.features.tickets.requests import NO_TEXT, NewMessage
from deskhand.infra.store import Database

SOMEBODY = "Somebody"


class Inbox:
    """Applies one helpdesk's events to tickets."""

    def __init__(self, connector: Connector, tickets: TicketService, database: Database) -> None:
        self.connector = connector
        self._tickets = tickets
        self._links = HelpdeskLinks(database, connector.name)
        self._outbox = Outbox(database, connector.name)

    async def handle(self, report: HelpdeskEvent) -> None:
        """Apply an event. It is durable once this returns."""
        if report.delivery_id:
            await self._outbox.confirm(report.delivery_id)
        if not (report.incoming or report.person or report.in_human_queue or report.finished):
            return
        link, ticket, taken = None, None, False
        for link in await self._links.of_conversation(report.reference):
            ticket = await self._ticket(link)
            if taken := bool(ticket and _takes_over(report, ticket)):
                await self._tickets.take_over(link.ticket_id, by=report.person or SOMEBODY)
        if report.incoming and not (taken or report.person):
            await self._submit(report, report.incoming, link, ticket)

    async def _submit(
        self,
        report: HelpdeskEvent,
        incoming: IncomingMessage,
        link: HelpdeskLink | None,
        ticket: TicketState | None,
    ) -> None:
        key = message_key(self.connector, report.reference, incoming.id)
        ours = ticket and not ticket.taken_over_by
        if not ours and (report.in_human_queue or (ticket and not self.connector.has_bot_queue)):
            return
        if await self._tickets.has_accepted(key):
            return
        with suppress(KeyReused):  # by a copy that came at the same time
            if ticket and ours and ticket.customer_id == incoming.content.customer_id:
                with suppress(Conflict):  # it is full
                    await self._tickets.write(ticket.id, _follow_up(incoming), key=key, wait=0)
                    return
            # The link comes first, so that no event of the ticket can be without it.
            if ticket or not link:
                link = await self._links.add(report.reference, after=link)
            await self._tickets.open(incoming.content, key=key, wait=0, ticket_id=link.ticket_id)

    async def _ticket(self, link: HelpdeskLink) -> TicketState | None:
        try:
            return await self._tickets.lookup.ticket(link.ticket_id)
        except UnknownTicket:
            return None


def message_key(connector: Connector, reference: str, message_id: str) -> str:
    """Return the idempotency key of a customer's message in a helpdesk."""
    return f"{connector.name} {reference} {message_id}"


def _follow_up(incoming: IncomingMessage) -> NewMessage:
    fields = incoming.content.model_dump(include=set(NewMessage.model_fields))
    return NewMessage(**fields | {"body": incoming.content.body or NO_TEXT})


def _takes_over(report: HelpdeskEvent, ticket: TicketState) -> bool:
    """Return whether an event shows that a person has taken the ticket over.

    Once we have put a conversation in the people's queue, its being there proves nothing: the
    report may be old. The check before each reply settles it.
    """
    handed_off = ticket.in_review_since or ticket.decided
    return bool(
        report.person
        or (report.in_human_queue and not handed_off)
        or (report.finished and not report.incoming and ticket.stage is Stage.NEEDS_HUMAN)
    )
