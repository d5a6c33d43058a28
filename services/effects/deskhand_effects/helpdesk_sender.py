"""Posts a ticket's events into its helpdesk conversation, and no reply twice.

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
from deskhand.features.helpdesks.inbox import SOMEBODY, message_key
from deskhand.features.helpdesks.links import HelpdeskLink, HelpdeskLinks
from deskhand.features.tickets import TicketService
from deskhand.infra.settings.helpdesks import HelpdeskSettings
from deskhand_effects.delivery_worker import SendOutcome

MAX_POSTING_TIME = timedelta(minutes=10)
"""A reply that the helpdesk still fails on after this long is left to a person."""

_SENT = SendOutcome(DeliveryState.SENT)


class _CannotVerify(Exception):
    """The message may be in the conversation, where it cannot be seen."""


class HelpdeskSender:
    """The `Sender` for a helpdesk. It reads the conversation before it writes."""

    calls = 3

    def __init__(
        self,
        connector: Connector,
        outbox: Outbox,
        log: DeliveryLog,
        links: HelpdeskLinks,
        tickets: TicketService,
        settings: HelpdeskSettings,
    ) -> None:
        self._connector = connector
        self._outbox = outbox
        self._log = log
        self._links = links
        self._tickets = tickets
        self._storing_time = timedelta(seconds=settings.doubt_seconds)

    async def send(self, delivery: PendingDelivery) -> SendOutcome:
        event = TicketEvent.model_validate_json(delivery.body)
        link = await self._links.of_ticket(delivery.ticket_id)
        if link is None:
            return SendOutcome(DeliveryState.SKIPPED, "The ticket has been erased.")
        if await self._must_wait(link):
            return SendOutcome(
                DeliveryState.PENDING, "The conversation's earlier ticket goes first."
            )
        try:
            return await self._apply_event(
                delivery, event, await self._connector.fetch(link.reference)
            )
        except Refused as error:
            return SendOutcome(DeliveryState.FAILED, str(error))
        except HelpdeskError as error:
            return SendOutcome(DeliveryState.PENDING, str(error))

    async def _must_wait(self, link: HelpdeskLink) -> bool:
        """Return whether an earlier ticket of the conversation has deliveries left.

        Until an earlier ticket's takeover is delivered, the conversation looks like ours.
        """
        if link.generation == 1:
            return False
        for other in await self._links.of_conversation(link.reference):
            if other.generation < link.generation:
                its = DeliveryFilter(ticket_id=other.ticket_id, destination=link.helpdesk)
                if any(last.due_at for last in await self._log.page(its, before=None, limit=1)):
                    return True
        return False

    async def _apply_event(
        self, delivery: PendingDelivery, event: TicketEvent, snapshot: ConversationSnapshot
    ) -> SendOutcome:
        data, ticket = event.data, await self._tickets.lookup.ticket(delivery.ticket_id)
        if event.type is EventType.TAKEN_OVER:
            return await self._hand_over(delivery, data, snapshot)
        if person := _current_owner(data, ticket, snapshot):
            if event.type is not EventType.CLOSED:
                await self._tickets.take_over(ticket.id, by=person)
            return _withheld(delivery, snapshot)
        if event.type is EventType.HANDED_OFF:
            await self._note(delivery, snapshot, notes.handed_off(data))
            # A draft that tells of an action must not be one click from being sent without it.
            plain = data.draft.text if data.draft and not data.draft.action else None
            await self._connector.set_status(snapshot, TargetStatus.WITH_PEOPLE, plain)
            return _SENT
        if data.message and (
            failure := await self._reply(delivery, snapshot, data, data.message.text)
        ):
            return failure
        links = await self._links.of_conversation(snapshot.reference)
        current = ticket.round == data.round and await self._has_every_message(snapshot)
        if links[-1].ticket_id == ticket.id and (status := _target_status(data, current=current)):
            await self._connector.set_status(snapshot, status)
        return _SENT

    async def _has_every_message(self, snapshot: ConversationSnapshot) -> bool:
        """Return whether the customer's latest message has been accepted.

        A message whose report was lost must not be closed with the ticket.
        """
        return snapshot.last_incoming is None or await self._tickets.has_accepted(
            message_key(self._connector, snapshot.reference, snapshot.last_incoming)
        )

    async def _reply(
        self, delivery: PendingDelivery, snapshot: ConversationSnapshot, data: EventData, text: str
    ) -> SendOutcome | None:
        """Post the reply. If it had to be left to a person, return what went wrong."""
        try:
            await self._post(delivery, snapshot, text, private=False)
        except Refused as error:
            failure = SendOutcome(DeliveryState.FAILED, f"{error} A person was asked.")
        except _CannotVerify:
            failure = SendOutcome(DeliveryState.UNKNOWN, "It may have arrived. A person was asked.")
        else:
            return None
        if (mark := f"{delivery.id}-note") not in snapshot.delivery_ids:
            note = notes.undelivered(data, text, certain=failure.state is DeliveryState.FAILED)
            with suppress(Refused, OutcomeUnknown):
                await self._connector.note(snapshot, note, mark)
        await self._connector.set_status(snapshot, TargetStatus.WITH_PEOPLE)
        return failure

    async def _hand_over(
        self, delivery: PendingDelivery, data: EventData, snapshot: ConversationSnapshot
    ) -> SendOutcome:
        """Move a conversation that was taken over to the people's queue.

        A conversation left in the bot's queue would be seen by nobody.
        """
        if self._connector.has_bot_queue and not snapshot.finished:
            await self._connector.set_status(snapshot, TargetStatus.WITH_PEOPLE)
        if warning := notes.actions_warning(data):
            await self._note(delivery, snapshot, warning)
        return _SENT

    async def _note(
        self, delivery: PendingDelivery, snapshot: ConversationSnapshot, text: str
    ) -> None:
        """Post a private note. If in doubt, a second note is better than none."""
        with suppress(Refused):  # the conversation must still get to the people
            try:
                await self._post(delivery, snapshot, text, private=True)
            except _CannotVerify:
                await self._post(delivery._replace(posted_at=None), snapshot, text, private=True)

    async def _post(
        self, delivery: PendingDelivery, snapshot: ConversationSnapshot, text: str, *, private: bool
    ) -> None:
        if _has_arrived(delivery, snapshot):
            return
        if delivery.posted_at:
            if datetime.now(UTC) < delivery.posted_at + self._storing_time:
                raise TemporaryFailure(
                    "It was not acknowledged, and the helpdesk may yet store it."
                )
            if not (
                snapshot.whole or (snapshot.latest and snapshot.latest == delivery.posted_after)
            ):
                raise _CannotVerify
            if delivery.posted_at > delivery.created_at + MAX_POSTING_TIME:
                raise Refused("The helpdesk answers, but keeps failing to store it.")
        if not await self._outbox.about_to_post(delivery, after=snapshot.latest):
            raise TemporaryFailure("Another attempt got there first.")
        post = self._connector.note if private else self._connector.reply
        try:
            await post(snapshot, text, delivery.id)
        except TemporaryFailure, Refused:
            await self._outbox.not_posted(delivery)
            raise
        await self._outbox.confirm(delivery.id)


def _has_arrived(delivery: PendingDelivery, snapshot: ConversationSnapshot) -> bool:
    return delivery.arrived or delivery.id in snapshot.delivery_ids


def _current_owner(
    data: EventData, ticket: TicketState, snapshot: ConversationSnapshot
) -> str | None:
    """Return the person who has the conversation, if anyone does.

    Being in the people's queue counts, unless we put it there for this review.

    So does a person's reply, unless it is older than the ticket: they have given that one back.
    """
    reviewed = data.in_review or data.by
    answered = snapshot.first_answered_at >= int(ticket.messages[0].at.timestamp())
    elsewhere = answered or snapshot.finished or (snapshot.in_human_queue and not reviewed)
    return ticket.taken_over_by or snapshot.person or (SOMEBODY if elsewhere else None)


def _withheld(delivery: PendingDelivery, snapshot: ConversationSnapshot) -> SendOutcome:
    if _has_arrived(delivery, snapshot):
        return _SENT
    if delivery.posted_at:
        return SendOutcome(DeliveryState.UNKNOWN, "It may have arrived. A person has taken over.")
    return SendOutcome(DeliveryState.SKIPPED, "A person has the conversation.")


def _target_status(data: EventData, *, current: bool) -> TargetStatus | None:
    """Return the conversation's status after a reply or a closing.

    What the customer has written since keeps it open.
    """
    if data.in_review:
        return None
    if data.message:
        return TargetStatus.ANSWERED if current and not data.message.asks else TargetStatus.ASKED
    if not current:
        return None
    # Contact forms also send mail that is marked as a machine's, so a person gets to see it.
    machine = data.handoff and data.handoff.reason is HandoffReason.AUTORESPONDER
    return TargetStatus.WITH_PEOPLE if machine else TargetStatus.CLOSED
