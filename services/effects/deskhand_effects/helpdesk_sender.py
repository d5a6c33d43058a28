"""Carries a ticket's events into its helpdesk conversation: look first, then write, once.

A helpdesk has no idempotency keys. So the intention to post is recorded before the call, and
whoever finds such a record posts again only with proof that the first message is not there.
"""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from deskhand.contracts.enums import HandoffReason
from deskhand.contracts.events import EventData, EventType, TicketEvent
from deskhand.contracts.ticket import TicketState
from deskhand.features.deliveries.log import DeliveryFilter, DeliveryLog
from deskhand.features.deliveries.outbox import DeliveryState, Outbox, PendingDelivery
from deskhand.features.helpdesks import Connector, notes
from deskhand.features.helpdesks.connector import ConversationSnapshot, TargetStatus
from deskhand.features.helpdesks.http_client import (
    HelpdeskError,
    OutcomeUnknown,
    Refused,
    TemporaryFailure,
)
from deskhand.features.helpdesks.inbox import SOMEBODY, letter_key
from deskhand.features.tickets import TicketService
from deskhand.infra.settings.helpdesks import HelpdeskSettings
from deskhand.infra.store.helpdesk_links import HelpdeskLink, HelpdeskLinks
from deskhand_effects.delivery_worker import SendOutcome

PERSISTENCE = timedelta(minutes=10)
"""A reply that the helpdesk still fails on after this long is left to a person."""

_SENT = SendOutcome(DeliveryState.SENT)


class _Unknowable(Exception):
    """The message may be in the conversation, where it cannot be seen."""


class HelpdeskSender:
    calls = 3

    def __init__(
        self,
        connector: Connector,
        outbox: Outbox,
        log: DeliveryLog,
        links: HelpdeskLinks,
        desk: TicketService,
        settings: HelpdeskSettings,
    ) -> None:
        self._connector = connector
        self._outbox = outbox
        self._log = log
        self._links = links
        self._desk = desk
        self._doubt = timedelta(seconds=settings.doubt_seconds)

    async def carry(self, parcel: PendingDelivery) -> SendOutcome:
        event = TicketEvent.model_validate_json(parcel.body)
        link = await self._links.of_ticket(parcel.ticket_id)
        if link is None:
            return SendOutcome(DeliveryState.SKIPPED, "The ticket has been erased.")
        if await self._must_wait(link):
            return SendOutcome(
                DeliveryState.PENDING, "The conversation's earlier ticket goes first."
            )
        try:
            return await self._carry(parcel, event, await self._connector.look(link.reference))
        except Refused as error:
            return SendOutcome(DeliveryState.FAILED, str(error))
        except HelpdeskError as error:
            return SendOutcome(DeliveryState.PENDING, str(error))

    async def _must_wait(self, link: HelpdeskLink) -> bool:
        """Until an earlier ticket's takeover is delivered, the conversation looks like ours."""
        if link.generation == 1:
            return False
        for other in await self._links.of_conversation(link.reference):
            if other.generation < link.generation:
                its = DeliveryFilter(ticket_id=other.ticket_id, destination=link.helpdesk)
                if any(last.due_at for last in await self._log.page(its, before=None, limit=1)):
                    return True
        return False

    async def _carry(
        self, parcel: PendingDelivery, event: TicketEvent, sight: ConversationSnapshot
    ) -> SendOutcome:
        data, ticket = event.data, await self._desk.lookup.ticket(parcel.ticket_id)
        if event.type is EventType.TAKEN_OVER:
            return await self._step_aside(parcel, data, sight)
        if person := _who_has_it(data, ticket, sight):
            if event.type is not EventType.CLOSED:
                await self._desk.take_over(ticket.id, by=person)
            return _withheld(parcel, sight)
        if event.type is EventType.HANDED_OFF:
            await self._note(parcel, sight, notes.handed_off(data))
            # A draft that tells of an action must not be one click from being sent without it.
            plain = data.draft.text if data.draft and not data.draft.action else None
            await self._connector.settle(sight, TargetStatus.WITH_PEOPLE, plain)
            return _SENT
        if data.message and (trouble := await self._reply(parcel, sight, data, data.message.text)):
            return trouble
        links = await self._links.of_conversation(sight.reference)
        current = ticket.round == data.round and await self._has_heard_all(sight)
        if links[-1].ticket_id == ticket.id and (stance := _stance(data, current=current)):
            await self._connector.settle(sight, stance)
        return _SENT

    async def _has_heard_all(self, sight: ConversationSnapshot) -> bool:
        """A message whose report was lost must not be closed with the ticket."""
        return sight.last_letter is None or await self._desk.has_accepted(
            letter_key(self._connector, sight.reference, sight.last_letter)
        )

    async def _reply(
        self, parcel: PendingDelivery, sight: ConversationSnapshot, data: EventData, text: str
    ) -> SendOutcome | None:
        """Says what went wrong, if the reply had to be left to a person."""
        try:
            await self._post(parcel, sight, text, private=False)
        except Refused as error:
            trouble = SendOutcome(DeliveryState.FAILED, f"{error} A person was asked.")
        except _Unknowable:
            trouble = SendOutcome(DeliveryState.UNKNOWN, "It may have arrived. A person was asked.")
        else:
            return None
        if (mark := f"{parcel.id}-note") not in sight.marks:
            plea = notes.undelivered(data, text, certain=trouble.state is DeliveryState.FAILED)
            with suppress(Refused, OutcomeUnknown):
                await self._connector.note(sight, plea, mark)
        await self._connector.settle(sight, TargetStatus.WITH_PEOPLE)
        return trouble

    async def _step_aside(
        self, parcel: PendingDelivery, data: EventData, sight: ConversationSnapshot
    ) -> SendOutcome:
        """A conversation left in the bot's queue would be seen by nobody."""
        if self._connector.has_bot_queue and not sight.finished:
            await self._connector.settle(sight, TargetStatus.WITH_PEOPLE)
        if warning := notes.untold_actions(data):
            await self._note(parcel, sight, warning)
        return _SENT

    async def _note(self, parcel: PendingDelivery, sight: ConversationSnapshot, text: str) -> None:
        """If in doubt, a second note is better than none."""
        with suppress(Refused):  # the conversation must still get to the people
            try:
                await self._post(parcel, sight, text, private=True)
            except _Unknowable:
                await self._post(parcel._replace(posted_at=None), sight, text, private=True)

    async def _post(
        self, parcel: PendingDelivery, sight: ConversationSnapshot, text: str, *, private: bool
    ) -> None:
        if _is_there(parcel, sight):
            return
        if parcel.posted_at:
            if datetime.now(UTC) < parcel.posted_at + self._doubt:
                raise TemporaryFailure(
                    "It was not acknowledged, and the helpdesk may yet store it."
                )
            if not (sight.whole or (sight.latest and sight.latest == parcel.posted_after)):
                raise _Unknowable
            if parcel.posted_at > parcel.created_at + PERSISTENCE:
                raise Refused("The helpdesk answers, but keeps failing to store it.")
        if not await self._outbox.about_to_post(parcel, after=sight.latest):
            raise TemporaryFailure("Another attempt got there first.")
        post = self._connector.note if private else self._connector.reply
        try:
            await post(sight, text, parcel.id)
        except TemporaryFailure, Refused:
            await self._outbox.not_posted(parcel)
            raise
        await self._outbox.confirm(parcel.id)


def _is_there(parcel: PendingDelivery, sight: ConversationSnapshot) -> bool:
    return parcel.arrived or parcel.id in sight.marks


def _who_has_it(data: EventData, ticket: TicketState, sight: ConversationSnapshot) -> str | None:
    """Being in the people's queue counts, unless we put it there for this review.

    So does a person's reply, unless it is older than the ticket: they have given that one back.
    """
    reviewed = data.in_review or data.by
    answered = sight.first_answered_at >= int(ticket.messages[0].at.timestamp())
    elsewhere = answered or sight.finished or (sight.attended and not reviewed)
    return ticket.taken_over_by or sight.person or (SOMEBODY if elsewhere else None)


def _withheld(parcel: PendingDelivery, sight: ConversationSnapshot) -> SendOutcome:
    if _is_there(parcel, sight):
        return _SENT
    if parcel.posted_at:
        return SendOutcome(DeliveryState.UNKNOWN, "It may have arrived. A person has taken over.")
    return SendOutcome(DeliveryState.SKIPPED, "A person has the conversation.")


def _stance(data: EventData, *, current: bool) -> TargetStatus | None:
    """After a reply or a closing. What the customer has written since keeps it open."""
    if data.in_review:
        return None
    if data.message:
        return TargetStatus.ANSWERED if current and not data.message.asks else TargetStatus.ASKED
    if not current:
        return None
    # Contact forms also send mail that is marked as a machine's, so a person gets to see it.
    machine = data.handoff and data.handoff.reason is HandoffReason.AUTORESPONDER
    return TargetStatus.WITH_PEOPLE if machine else TargetStatus.CLOSED
