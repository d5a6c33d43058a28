"""Takes what people send, checks it against the ticket, and accepts it durably."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from deskhand.bus import Delivery
from deskhand.contracts.documents import Case
from deskhand.contracts.envelope import BROADCAST, Envelope, after
from deskhand.contracts.facts import INQUIRY_LIMIT
from deskhand.contracts.ids import derive_id, new_id
from deskhand.contracts.payloads import CustomerWrote, ReviewerDecided
from deskhand.contracts.ticket import TicketState
from deskhand.contracts.vocabulary import ORCHESTRATOR
from deskhand.desk.decisions import interpret
from deskhand.desk.intake import Intake, Receipt, Submission
from deskhand.desk.lookup import Lookup
from deskhand.desk.refusals import Backlogged, Conflict, KeyReused
from deskhand.desk.requests import Decision, NewMessage, NewTicket
from deskhand.shell import Runtime, repeat
from deskhand.shell.service import Loop
from deskhand.store import StoreUnavailable

MAX_TURNS = 200
SWEEP_SECONDS = 1
ALREADY_DECIDED = "Someone has already decided on this ticket."
WRITTEN_AGAIN = "The customer has written again. Read the ticket, then decide."


class Desk:
    """Each call returns the ticket once it is at rest, or as it is after `wait` seconds."""

    def __init__(self, runtime: Runtime, *, service: str) -> None:
        self.lookup = Lookup(runtime.database)
        self.intake = Intake(runtime.database, runtime.bus, sender=service)
        self._runtime = runtime
        self._service = service

    def loops(self) -> Sequence[Loop]:
        return [
            self.intake.relay(),
            repeat(self.intake.sweep, every=SWEEP_SECONDS),
            self._runtime.bus.receive(BROADCAST, self.lookup.hear),
        ]

    async def open(self, request: NewTicket, *, key: str | None, wait: float) -> TicketState:
        """Make a ticket, or find the one that `key` made before."""
        wrote = CustomerWrote(**dict(request))
        delivery, earlier = await self._submit(wrote, None, key=key and f"request:{key}")
        if earlier:
            return await self.lookup.ticket(earlier.conversation_id, wait=wait)
        if wait:
            with suppress(StoreUnavailable):  # it is accepted, so the caller must get its id
                ticket_id = delivery.envelope.conversation_id
                return await self.lookup.ticket(ticket_id, wait=wait, busy=True)
        ticket = TicketState.blank(delivery.envelope, wrote, delivery.traceparent)
        ticket.begin_turn(delivery.envelope, wrote)
        return ticket

    async def try_out(self, ticket_id: str, case: Case) -> None:
        """Open a trial with this id, unless that has been done."""
        text = case.body[:INQUIRY_LIMIT]
        wrote = CustomerWrote(
            body=text, subject=case.subject, customer_id=case.customer_id, expect=case.expect
        )
        with suppress(KeyReused):
            await self._submit(wrote, None, key=f"trial:{ticket_id}", ticket_id=ticket_id)

    async def write(
        self, ticket_id: str, request: NewMessage, *, key: str | None, wait: float
    ) -> TicketState:
        """Add a customer's message, unless `key` has added it before."""
        ticket = await self.lookup.ticket(ticket_id)
        if ticket.expect:
            raise Conflict("This is the trial of a labelled case, and has no customer.")
        if ticket.turn >= MAX_TURNS:
            raise Conflict(f"A ticket takes {MAX_TURNS} customer messages at most. Open a new one.")
        wrote = CustomerWrote(
            body=request.body, subject=ticket.subject, customer_id=ticket.customer_id
        )
        await self._submit(wrote, ticket, key=key and f"request:{key}")
        return await self.lookup.ticket(ticket_id, wait=wait)

    async def decide(
        self, ticket_id: str, request: Decision, *, wait: float
    ) -> tuple[TicketState, bool]:
        """Pass on a reviewer's decision, and say whether it is known to have taken effect.

        Of several on one review, all but the first are refused. So is one that a new message from
        the customer overtakes.
        """
        ticket = await self.lookup.ticket(ticket_id)
        decided = interpret(ticket, request)
        try:
            sent, earlier = await self._submit(
                decided, ticket, key=f"review:{ticket.id}:{ticket.round}"
            )
        except KeyReused:
            raise Conflict(ALREADY_DECIDED) from None
        if earlier:
            raise Conflict(ALREADY_DECIDED)
        ticket = await self.lookup.ticket(ticket_id, wait=wait)
        in_effect = sent.envelope.msg_id in ticket.decided
        if sent.envelope.msg_id in ticket.heard and not in_effect:
            raise Conflict(WRITTEN_AGAIN)
        return ticket, in_effect

    async def _submit(
        self,
        payload: CustomerWrote | ReviewerDecided,
        ticket: TicketState | None,
        *,
        key: str | None,
        ticket_id: str | None = None,
    ) -> tuple[Delivery, Receipt | None]:
        """Also returns the earlier receipt if this repeats a request, and then stores nothing."""
        limit = self._runtime.settings.load.max_backlog
        full = isinstance(payload, CustomerWrote) and self.intake.backlog >= limit
        if full and not (key and await self.intake.has_receipt(key)):
            raise Backlogged(limit)
        now = datetime.now(UTC)
        envelope = Envelope(
            msg_id=new_id(),
            conversation_id=ticket.id if ticket else ticket_id or new_id(),
            sender=self._service,
            receivers=(ORCHESTRATOR,),
            performative=payload.performative,
            payload=payload,
            timestamp=after(ticket.updated_at, now) if ticket else now,
        )
        receipt = None
        if key:
            fingerprint = derive_id(ticket and ticket.id, payload.model_dump_json())
            receipt = Receipt(key, fingerprint, envelope.msg_id, envelope.conversation_id)
        with self._runtime.observer.batch(self._service) as batch:
            parent = ticket.traceparent if ticket else ""
            work = batch.originate(f"accept {payload.kind}", envelope.conversation_id, parent)
            delivery = work.send(envelope)
            earlier = await self.intake.accept(Submission(delivery, receipt))
            if receipt and earlier and earlier.fingerprint != receipt.fingerprint:
                raise KeyReused
        return delivery, earlier
