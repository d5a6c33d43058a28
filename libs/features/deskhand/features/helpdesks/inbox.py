"""Turns what a helpdesk reports into tickets. Any report may come twice, late or never."""

from contextlib import suppress

from deskhand.contracts.enums import Stage
from deskhand.contracts.refusal import Conflict
from deskhand.contracts.ticket import TicketState
from deskhand.features.deliveries.outbox import Outbox
from deskhand.features.helpdesks.connector import Connector, HelpdeskEvent, IncomingMessage
from deskhand.features.tickets import KeyReused, TicketService, UnknownTicket
from deskhand.features.tickets.requests import NO_TEXT, NewMessage
from deskhand.infra.store import Database
from deskhand.infra.store.helpdesk_links import HelpdeskLink, HelpdeskLinks

SOMEBODY = "Somebody"


class Inbox:
    def __init__(self, connector: Connector, desk: TicketService, database: Database) -> None:
        self.connector = connector
        self._desk = desk
        self._links = HelpdeskLinks(database, connector.name)
        self._outbox = Outbox(database, connector.name)

    async def hear(self, heard: HelpdeskEvent) -> None:
        """Once this returns, what was heard is durable."""
        if heard.mark:
            await self._outbox.confirm(heard.mark)
        if not (heard.letter or heard.person or heard.attended or heard.finished):
            return
        link, ticket, taken = None, None, False
        for link in await self._links.of_conversation(heard.reference):
            ticket = await self._ticket(link)
            if taken := bool(ticket and _takes_over(heard, ticket)):
                await self._desk.take_over(link.ticket_id, by=heard.person or SOMEBODY)
        if heard.letter and not (taken or heard.person):
            await self._take_in(heard, heard.letter, link, ticket)

    async def _take_in(
        self,
        heard: HelpdeskEvent,
        letter: IncomingMessage,
        link: HelpdeskLink | None,
        ticket: TicketState | None,
    ) -> None:
        key = letter_key(self.connector, heard.reference, letter.id)
        ours = ticket and not ticket.taken_over_by
        if not ours and (heard.attended or (ticket and not self.connector.has_bot_queue)):
            return
        if await self._desk.has_accepted(key):
            return
        with suppress(KeyReused):  # by a copy that came at the same time
            if ticket and ours and ticket.customer_id == letter.content.customer_id:
                with suppress(Conflict):  # it is full
                    await self._desk.write(ticket.id, _follow_up(letter), key=key, wait=0)
                    return
            # The link comes first, so that no event of the ticket can be without it.
            if ticket or not link:
                link = await self._links.add(heard.reference, after=link)
            await self._desk.open(letter.content, key=key, wait=0, ticket_id=link.ticket_id)

    async def _ticket(self, link: HelpdeskLink) -> TicketState | None:
        try:
            return await self._desk.lookup.ticket(link.ticket_id)
        except UnknownTicket:
            return None


def letter_key(connector: Connector, reference: str, letter_id: str) -> str:
    """The idempotency key under which the desk has a customer's message."""
    return f"{connector.name} {reference} {letter_id}"


def _follow_up(letter: IncomingMessage) -> NewMessage:
    fields = letter.content.model_dump(include=set(NewMessage.model_fields))
    return NewMessage(**fields | {"body": letter.content.body or NO_TEXT})


def _takes_over(heard: HelpdeskEvent, ticket: TicketState) -> bool:
    """Once we have put a conversation in the people's queue, its being there proves nothing: the
    report may be old. The check before each reply settles it."""
    handed_off = ticket.in_review_since or ticket.decided
    return bool(
        heard.person
        or (heard.attended and not handed_off)
        or (heard.finished and not heard.letter and ticket.stage is Stage.NEEDS_HUMAN)
    )
