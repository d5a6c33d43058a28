"""The operations that every handler of an event uses: say, wait, and bring a ticket to rest."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from deskhand.contracts.after_sales import Action
from deskhand.contracts.conversation import Message
from deskhand.contracts.cost import Allowance
from deskhand.contracts.enums import ORCHESTRATOR, REVIEW, Author, HandoffReason
from deskhand.contracts.envelope import Envelope, strictly_after
from deskhand.contracts.facts import Handoff, Reply
from deskhand.contracts.ids import derive_id
from deskhand.contracts.payloads import (
    Payload,
    ReviewEnded,
    ReviewFinding,
    ReviewTicket,
    TicketRested,
)
from deskhand.contracts.ticket import TicketState
from deskhand.contracts.transitions import Trigger
from deskhand.contracts.waits import Pause, ReviewWait, Wait
from deskhand.features.shop import action_messages
from deskhand_orchestrator.machine.conditions import Conditions
from deskhand_orchestrator.policies.escalation import OTHER_CUSTOMERS_TEXT, escalation
from deskhand_orchestrator.policies.restore_warnings import with_restore_warnings

ABOUT_THE_ACTION = (
    HandoffReason.ACTION_REFUSED,
    HandoffReason.ACTION_UNKNOWN,
    HandoffReason.ACTION_OVERTAKEN,
)

REVIEW_TIMEOUT = timedelta(seconds=30)


class TicketUpdate:
    """Collects what one event does to a ticket: its new state, and the messages to publish."""

    def __init__(self, ticket: TicketState, conditions: Conditions, now: datetime) -> None:
        self.ticket = ticket
        self.conditions = conditions
        self.policy = conditions.policy
        self.now = now
        self.messages: list[Envelope] = []

    @property
    def left_to_spend(self) -> tuple[int, int]:
        """The tokens and the calls that the ticket may still use."""
        limits, ticket = self.policy.cost, self.ticket
        return (
            max(0, limits.max_tokens - ticket.cost.tokens),
            max(0, limits.max_calls - ticket.context.calls),
        )

    @property
    def allowance(self) -> Allowance:
        tokens, calls = self.left_to_spend
        return Allowance(tokens=tokens, calls=calls)

    def say(
        self,
        payload: Payload,
        *,
        to: str | None,
        about: str = "",
        reply_by: datetime | None = None,
        in_reply_to: str | None = None,
    ) -> Envelope:
        """Publish a message. Its id is derived, so saying it again is recognised as a duplicate."""
        ticket, context = self.ticket, self.ticket.context
        moment = ticket.round, context.restarts, len(context.rejections)
        ticket.updated_at = strictly_after(ticket.updated_at, self.now)
        envelope = Envelope(
            msg_id=derive_id(ticket.id, *moment, payload.kind, about),
            conversation_id=ticket.id,
            sender=ORCHESTRATOR,
            receivers=(to,) if to else (),
            performative=payload.performative,
            payload=payload,
            timestamp=ticket.updated_at,
            reply_by=reply_by,
            in_reply_to=in_reply_to,
            allowance=self.allowance if reply_by else None,
        )
        self.messages.append(envelope)
        return envelope

    def ask(self, wait: Wait, payload: Payload, *, agent: str, reply_by: datetime) -> None:
        """Send the step's next attempt, and wait for its answer instead of any earlier one."""
        attempt = wait.attempt + 1
        self.ticket.context.calls += 1
        sent = self.say(payload, to=agent, about=f"{wait.step}:{attempt}", reply_by=reply_by)
        self.wait(wait, until=reply_by, id=sent.msg_id, agent=agent, attempt=attempt)

    def wait(self, wait: Wait, *, until: datetime, **changes: Any) -> None:
        """Keep waiting, with these changes, until the new deadline."""
        self.stop_waiting(wait)
        self.ticket.pending += (replace(wait, since=self.now, due_at=until, **changes),)

    def pause(self, seconds: float) -> None:
        """Wait for more from the customer. This takes nothing from the time budget."""
        assert self.ticket.deadline
        self.ticket.deadline += timedelta(seconds=seconds)
        self.ticket.pending += (
            Pause(since=self.now, due_at=self.now + timedelta(seconds=seconds)),
        )

    def stop_waiting(self, wait: Wait) -> None:
        self.ticket.pending = tuple(t for t in self.ticket.pending if t.step != wait.step)

    def hand_off(self, reason: HandoffReason, detail: str) -> None:
        """Put the ticket before a person. Nobody is asked about a trial: it ends here."""
        ticket = self.ticket
        called_for = None if reason in ABOUT_THE_ACTION else escalation(ticket)
        if called_for and called_for.detail != detail:
            reason, detail = called_for.reason, f"{called_for.detail} {detail}"
        reason, detail = with_restore_warnings(ticket, reason, detail)
        detail = detail[:2000]
        if ticket.context.quotes_past_ticket and OTHER_CUSTOMERS_TEXT not in detail:
            detail = f"{detail} {OTHER_CUSTOMERS_TEXT}"
        ticket.context.handoff = Handoff(reason=reason, detail=detail)
        if ticket.expect:
            self.complete(None)
            return
        ticket.in_review_since = ticket.in_review_since or self.now
        ticket.pending = ()
        ticket.move(Trigger.HANDED_OFF)
        self.ask_for_review(ReviewWait(since=self.now, due_at=self.now))
        self._announce_rest(ticket.context.handoff)

    def ask_for_review(self, wait: ReviewWait) -> None:
        """Ask the review service. With no fallback, this is repeated for good, ever more slowly."""
        ticket, attempt = self.ticket, wait.attempt + 1
        request: ReviewTicket | ReviewFinding
        if reasons := ticket.context.findings:
            request = ReviewFinding(attempt=attempt, summary=ticket.summary, reasons=reasons)
        else:
            assert ticket.context.handoff
            assert ticket.in_review_since
            request = ReviewTicket(
                attempt=attempt,
                round=ticket.round,
                summary=ticket.summary,
                intent=ticket.context.intent.label if ticket.context.intent else None,
                handoff=ticket.context.handoff,
                waiting_since=ticket.in_review_since,
            )
        reply_by = self.now + REVIEW_TIMEOUT * 2 ** min(wait.attempt, 5)
        self.ask(wait, request, agent=REVIEW, reply_by=reply_by)

    def complete(self, reply: Reply | None, by: str | None = None) -> None:
        """Resolve the ticket with this reply, or close it with none."""
        ticket = self.ticket
        self._send(reply, by)
        if reply:
            ticket.verdict_of_customer = None
        if reply and (intent := ticket.context.intent) and intent.label:
            ticket.answered_intents += (intent.label,)
        ticket.move(Trigger.REPLY_SENT if reply else Trigger.CLOSED)
        self._announce_rest()

    def close(self, reason: HandoffReason, detail: str) -> None:
        """Close the ticket with no reply and no review."""
        ticket = self.ticket
        if ticket.in_review_since:
            self.say(ReviewEnded(round=ticket.round), to=REVIEW)
        ticket.in_review_since = ticket.context.draft = None
        ticket.context.handoff = Handoff(reason=reason, detail=detail)
        self.complete(None)

    def ask_the_customer(
        self,
        reply: Reply,
        options: tuple[str, ...] = (),
        by: str | None = None,
        *,
        offer: Action | None = None,
    ) -> None:
        """Send a question, and wait for the response."""
        self._send(reply, by, options, offer)
        self.ticket.move(Trigger.QUESTION_SENT)
        self._announce_rest()

    def _send(
        self,
        reply: Reply | None,
        by: str | None,
        options: tuple[str, ...] | None = None,
        offer: Action | None = None,
    ) -> None:
        """Add the reply to the conversation. With `options`, even none, it is a question."""
        ticket = self.ticket
        if reply and ticket.untold:
            reply = reply.model_copy(update={"text": self._with_outcomes(reply.text)})
        ticket.context.reply, ticket.pending, ticket.untold = reply, (), ()
        if reply:
            sent = Message(
                author=Author.DESKHAND if reply.automatic else Author.REVIEWER,
                text=reply.text,
                citations=reply.citations,
                by=by,
                asks=options is not None,
                options=options or (),
                offer=offer,
                at=self.now,
            )
            ticket.messages += (sent,)
            ticket.sent += 1

    def _with_outcomes(self, text: str) -> str:
        ticket, context = self.ticket, self.ticket.context
        for effect in ticket.untold:
            text = action_messages.with_outcome(text, effect, ticket.action_language)
        if context.confirmed and context.claim:
            text = action_messages.with_reminder(text, context.claim, self.policy.after_sales)
        return text

    def _announce_rest(self, handoff: Handoff | None = None) -> None:
        stage, status = self.ticket.stage, self.ticket.status
        self.say(TicketRested(stage=stage, status=status, handoff=handoff), to=None, about=stage)
