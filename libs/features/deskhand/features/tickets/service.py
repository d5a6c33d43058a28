"""Checks each request against its ticket, and accepts it durably."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from deskhand.contracts.documents import Case
from deskhand.contracts.enums import ORCHESTRATOR, Author, Cue, Source, Stage, Status
from deskhand.contracts.envelope import BROADCAST, INTAKE, Envelope, strictly_after
from deskhand.contracts.facts import INQUIRY_LIMIT
from deskhand.contracts.ids import new_id
from deskhand.contracts.payloads import (
    CustomerRated,
    CustomerWrote,
    PersonTookOver,
    ReviewerDecided,
)
from deskhand.contracts.refusal import Conflict
from deskhand.contracts.text import clean
from deskhand.contracts.ticket import TicketState
from deskhand.features.tickets.decisions import interpret
from deskhand.features.tickets.errors import Backlogged
from deskhand.features.tickets.idempotency import check_is_retry, fingerprint
from deskhand.features.tickets.intake import Intake, Receipt, Submission
from deskhand.features.tickets.lookup import TicketLookup
from deskhand.features.tickets.message_reading import read_message
from deskhand.features.tickets.reply_limit import ReplyLimit
from deskhand.features.tickets.requests import Decision, Feedback, NewMessage, NewTicket
from deskhand.infra.bus import TracedEnvelope
from deskhand.infra.store import StoreUnavailable
from deskhand.infra.store.articles import Articles
from deskhand.infra.store.case_versions import noted_versions
from deskhand.shell import Runtime, repeat
from deskhand.shell.service import Loop

MAX_TURNS = 200
MAX_EVENTS = 2_000
SWEEP_SECONDS = 1
CLEANUP_SECONDS = 3_600
ALREADY_DECIDED = "Someone has already decided on this ticket."
TAKEN_OVER = "Someone has taken this ticket over in the helpdesk."
WRITTEN_AGAIN = "The customer has written again. Read the ticket, then decide."
WITHDRAWN = (
    "The draft was withdrawn, because its source was deleted or changed. Write another reply."
)
NOW_INTERNAL = "The draft quotes an article that is now internal. Write another reply."


class TicketService:
    """Opens and changes tickets. A call returns the ticket at rest, or after `wait` seconds."""

    def __init__(self, runtime: Runtime, *, service: str) -> None:
        self.lookup = TicketLookup(runtime.database)
        self._reply_limit = ReplyLimit(
            runtime.database, runtime.settings.conversation.replies_per_day
        )
        self.intake = Intake(runtime.database, runtime.bus, self._reply_limit, sender=service)
        self._runtime = runtime
        self._service = service

    def loops(self) -> Sequence[Loop]:
        return [
            self.intake.relay(),
            repeat(self.intake.sweep, every=SWEEP_SECONDS),
            repeat(self._reply_limit.delete_empty_buckets, every=CLEANUP_SECONDS),
            self._runtime.bus.receive(BROADCAST, self.lookup.handle_broadcasts),
        ]

    async def open(
        self, request: NewTicket, *, key: str | None, wait: float, ticket_id: str | None = None
    ) -> TicketState:
        """Make a ticket, or find the one that `key` made before. A `ticket_id` must be unused."""
        wrote = await read_message(request, request.subject, request.customer_id)
        key = key and _request_key(key)
        await self._check_backlog(key)
        delivery, earlier = await self._submit(
            wrote, None, key=key, request=request, ticket_id=ticket_id
        )
        if earlier:
            await check_is_retry(request, None, earlier, self.lookup)
            return await self.lookup.ticket(earlier.conversation_id, wait=wait)
        if wait:
            with suppress(StoreUnavailable):  # it is accepted, so the caller must get its id
                ticket_id = delivery.envelope.conversation_id
                return await self.lookup.ticket(ticket_id, wait=wait, busy=True)
        ticket = TicketState.initial(delivery.envelope, wrote, delivery.traceparent)
        ticket.add_customer_message(delivery.envelope, wrote)
        return ticket

    async def open_trial(self, ticket_id: str, case: Case) -> None:
        """Open a trial with this id, unless that has been done."""
        request = NewMessage(body=case.body[:INQUIRY_LIMIT])
        wrote = await read_message(request, case.subject, case.customer_id)
        versions = await noted_versions(self._runtime.database, case)
        wrote = wrote.model_copy(update={"expect": case.expect, "case_versions": versions})
        key = f"trial:{ticket_id}"
        await self._check_backlog(key)
        await self._submit(wrote, None, key=key, ticket_id=ticket_id)

    async def write(
        self, ticket_id: str, request: NewMessage, *, key: str | None, wait: float
    ) -> TicketState:
        """Add a customer's message, unless `key` has added it before."""
        key = key and _request_key(key)
        ticket = await self.lookup.ticket(ticket_id)
        # After the ticket, so that a message which the ticket counts has its receipt found.
        earlier = await self.intake.receipt(key) if key else None
        if not earlier:
            _check_takes_messages(ticket)
            await self._check_backlog(key)
            wrote = await read_message(request, ticket.subject, ticket.customer_id, ticket=ticket)
            _, earlier = await self._submit(wrote, ticket, key=key, request=request)
        if earlier:
            await check_is_retry(request, ticket.id, earlier, self.lookup)
        return await self.lookup.ticket(ticket_id, wait=wait)

    async def has_accepted(self, key: str) -> bool:
        """Return whether `open` or `write` has stored a message under this key."""
        return await self.intake.receipt(_request_key(key)) is not None

    async def rate(self, ticket_id: str, feedback: Feedback, *, wait: float = 0) -> TicketState:
        """Record what the customer thinks of the latest answer. A later opinion replaces it."""
        ticket = await self.lookup.ticket(ticket_id)
        if not ticket.answers:
            raise Conflict("This ticket has had no answer yet, so there is nothing to rate.")
        if (ticket.feedback, ticket.verdict_of_customer) == (feedback, feedback.helpful):
            return ticket
        if len(ticket.heard) >= MAX_EVENTS:
            raise Conflict("This ticket has been rated too often.")
        await self._submit(CustomerRated(feedback=feedback), ticket, key=None)
        return await self.lookup.ticket(ticket_id, wait=wait)

    async def take_over(self, ticket_id: str, *, by: str, wait: float = 0) -> TicketState:
        """Record that a person has the ticket in the helpdesk, which stops all work and replies."""
        ticket = await self.lookup.ticket(ticket_id)
        if not ticket.taken_over_by:
            await self._submit(
                PersonTookOver(by=str(clean(by))[:255] or "Somebody"), ticket, key=None
            )
        return await self.lookup.ticket(ticket_id, wait=wait)

    async def decide(
        self, ticket_id: str, request: Decision, *, by: str | None = None, wait: float
    ) -> tuple[TicketState, bool]:
        """Pass on a reviewer's decision, and say whether it is known to have taken effect.

        Of several on one review, all but the first are refused. So is one that a new message from
        the customer overtakes.
        """
        ticket = await self.lookup.ticket(ticket_id)
        decided = interpret(ticket, request, by)
        if decided.decision == "approve" and await self._quotes_internal_article(ticket):
            raise Conflict(NOW_INTERNAL)
        key = f"review:{ticket.id}:{ticket.round}"
        sent, earlier = await self._submit(decided, ticket, key=key)
        if earlier:
            raise Conflict(ALREADY_DECIDED)
        reviewed, ticket = ticket, await self.lookup.ticket(ticket_id, wait=wait)
        in_effect = sent.envelope.msg_id in ticket.decided
        if sent.envelope.msg_id in ticket.heard and not in_effect:
            raise Conflict(_why_too_late(reviewed, ticket))
        return ticket, in_effect

    async def _quotes_internal_article(self, ticket: TicketState) -> bool:
        """Return whether the draft's article was made internal while the draft waited."""
        draft, winner = ticket.context.draft, ticket.context.winner
        if not (draft and winner and winner.candidate.source is Source.ARTICLE):
            return False
        cited = await Articles(self._runtime.database).among(draft.citations)
        return not all(article.is_public for article in cited)

    async def _check_backlog(self, key: str | None) -> None:
        """Raise Backlogged if the backlog is full, unless the request is a retry."""
        limit = self._runtime.settings.load.max_backlog
        full = self.intake.backlog >= limit
        if full and not (key and await self.intake.receipt(key)):
            raise Backlogged(limit)

    async def _submit(
        self,
        payload: CustomerWrote | CustomerRated | PersonTookOver | ReviewerDecided,
        ticket: TicketState | None,
        *,
        key: str | None,
        request: NewMessage | None = None,
        ticket_id: str | None = None,
    ) -> tuple[TracedEnvelope, Receipt | None]:
        """Store a message. If `key` has been used, store nothing and also return its receipt."""
        now = datetime.now(UTC)
        # If it overtook the ticket's first message it would find no ticket, so it also follows it.
        early = isinstance(payload, PersonTookOver) and ticket and ticket.status is Status.OPEN
        envelope = Envelope(
            msg_id=new_id(),
            conversation_id=ticket.id if ticket else ticket_id or new_id(),
            sender=self._service,
            receivers=(ORCHESTRATOR, INTAKE) if early else (ORCHESTRATOR,),
            performative=payload.performative,
            payload=payload,
            timestamp=strictly_after(ticket.updated_at, now) if ticket else now,
        )
        limited_customer = (
            _limited_customer(payload, ticket) if isinstance(payload, CustomerWrote) else None
        )
        receipt = None
        if key:
            request_hash = fingerprint(request, ticket.id if ticket else None) if request else ""
            receipt = Receipt(key, request_hash, envelope.msg_id, envelope.conversation_id)
        with self._runtime.observer.batch(self._service) as batch:
            parent = ticket.traceparent if ticket else ""
            work = batch.originate(f"accept {payload.kind}", envelope.conversation_id, parent)
            delivery = work.send(envelope)
            earlier = await self.intake.accept(Submission(delivery, receipt, limited_customer))
        return delivery, earlier


def _why_too_late(reviewed: TicketState, current: TicketState) -> str:
    """Return what overtook a decision on the `reviewed` ticket."""
    if current.taken_over_by:
        return TAKEN_OVER
    if current.turn > reviewed.turn:
        return WRITTEN_AGAIN
    return WITHDRAWN if current.retractions > reviewed.retractions else ALREADY_DECIDED


def _request_key(key: str) -> str:
    """Prefix a caller's key, so that it cannot pass for that of a review or a trial."""
    return f"request:{key}"


def _check_takes_messages(ticket: TicketState) -> None:
    if ticket.expect:
        raise Conflict("This is the trial of a labelled case, and has no customer.")
    written = sum(message.author is Author.CUSTOMER for message in ticket.messages)
    if written >= MAX_TURNS or len(ticket.heard) >= MAX_EVENTS:
        raise Conflict(f"A ticket takes {MAX_TURNS} customer messages at most. Open a new one.")


def _limited_customer(wrote: CustomerWrote, ticket: TicketState | None) -> str | None:
    """Return whose reply limit a message counts against. A fragment shares a reply, so none."""
    if wrote.expect or Cue.AUTOMATIC in wrote.cues:
        return None
    if ticket is None:
        return wrote.customer_id
    awaits_customer = ticket.stage in (Stage.COMPLETED, Stage.WAITING_CUSTOMER)
    return wrote.customer_id if awaits_customer and not ticket.needs_no_answer(wrote) else None
