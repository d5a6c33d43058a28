"""A ticket while one event is applied to it: what is said and awaited, and how it comes to rest."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from deskhand.contracts.after_sales import Action
from deskhand.contracts.conversation import Message
from deskhand.contracts.cost import Allowance
from deskhand.contracts.enums import ORCHESTRATOR, REVIEW, Author, HandoffReason, Stage, Status
from deskhand.contracts.envelope import Envelope, after
from deskhand.contracts.facts import Handoff, Reply
from deskhand.contracts.ids import derive_id
from deskhand.contracts.payloads import (
    Payload,
    ReviewEnded,
    ReviewFinding,
    ReviewTicket,
    TicketRested,
)
from deskhand.contracts.ticket import PendingTask, TicketState
from deskhand.features.shop import action_messages
from deskhand.infra.settings import Policy
from deskhand_orchestrator.policies.escalation import OTHER_CUSTOMERS_TEXT, escalation
from deskhand_orchestrator.policies.restore_warnings import with_restore_warnings

# What a ticket can wait for besides the plan's steps, whose names never begin like these.
ACTION = ":action"
INSPECTION = ":inspection"
PAUSE = ":pause"
"""Before an action that no person has approved."""
PERSON = ":person"
SETTLING = ":settling"
"""For the rest of a message that comes in fragments."""

ABOUT_THE_ACTION = (
    HandoffReason.ACTION_REFUSED,
    HandoffReason.ACTION_UNKNOWN,
    HandoffReason.ACTION_OVERTAKEN,
)

REVIEW_TIMEOUT = timedelta(seconds=30)


class TicketUpdate:
    def __init__(self, ticket: TicketState, now: datetime, policy: Policy) -> None:
        self.ticket = ticket
        self.now = now
        self.policy = policy
        self.messages: list[Envelope] = []

    @property
    def left_to_spend(self) -> tuple[int, int]:
        """Tokens, and calls."""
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
        """The id depends only on what is said, so saying it again is recognised as a duplicate."""
        ticket, context = self.ticket, self.ticket.context
        moment = ticket.round, context.restarts, len(context.rejections)
        ticket.updated_at = after(ticket.updated_at, self.now)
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

    def begin(self, step: str) -> PendingTask:
        return PendingTask(step=step, since=self.now, due_at=self.now)

    def ask(self, task: PendingTask, payload: Payload, *, agent: str, reply_by: datetime) -> None:
        """Send the step's next attempt, and wait for its answer instead of any earlier one."""
        attempt = task.attempt + 1
        self.ticket.context.calls += 1
        sent = self.say(payload, to=agent, about=f"{task.step}:{attempt}", reply_by=reply_by)
        self.wait(task, until=reply_by, id=sent.msg_id, agent=agent, attempt=attempt)

    def wait(self, task: PendingTask, *, until: datetime, **changes: Any) -> None:
        self.stop_waiting(task)
        self.ticket.pending += (replace(task, since=self.now, due_at=until, **changes),)

    def pause(self, step: str, seconds: float) -> None:
        """It takes nothing from the time budget. A new message ends it, with the turn."""
        assert self.ticket.deadline
        self.ticket.deadline += timedelta(seconds=seconds)
        self.wait(self.begin(step), until=self.now + timedelta(seconds=seconds))

    def stop_waiting(self, task: PendingTask) -> None:
        self.ticket.pending = tuple(t for t in self.ticket.pending if t.step != task.step)

    def hand_off(self, reason: HandoffReason, detail: str) -> None:
        """Nobody is asked about a trial: it ends here."""
        ticket = self.ticket
        plea = None if reason in ABOUT_THE_ACTION else escalation(ticket)
        if plea and plea.detail != detail:
            reason, detail = plea.reason, f"{plea.detail} {detail}"
        reason, detail = with_restore_warnings(ticket, reason, detail)
        detail = detail[:2000]
        if ticket.context.quotes_past_ticket and OTHER_CUSTOMERS_TEXT not in detail:
            detail = f"{detail} {OTHER_CUSTOMERS_TEXT}"
        ticket.context.handoff = Handoff(reason=reason, detail=detail)
        if ticket.expect:
            self.complete(None)
            return
        ticket.in_review_since = ticket.in_review_since or self.now
        ticket.pending, ticket.held = (), None
        self._rest(Stage.NEEDS_HUMAN, Status.PROCESSING, asking=self.begin(PERSON))

    def ask_for_review(self, task: PendingTask) -> None:
        """There is nothing to fall back on, so this is repeated, ever more slowly, for good."""
        ticket, attempt = self.ticket, task.attempt + 1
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
        reply_by = self.now + REVIEW_TIMEOUT * 2 ** min(task.attempt, 5)
        self.ask(task, request, agent=REVIEW, reply_by=reply_by)

    def complete(self, reply: Reply | None, by: str | None = None) -> None:
        ticket = self.ticket
        self._send(reply, by)
        if reply:
            ticket.verdict_of_customer = None
        if reply and (intent := ticket.context.intent) and intent.label:
            ticket.answered_intents += (intent.label,)
        self._rest(Stage.COMPLETED, Status.RESOLVED if reply else Status.CLOSED)

    def step_back(self, reason: HandoffReason, detail: str) -> None:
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
        self._send(reply, by, options, offer)
        self._rest(Stage.WAITING_CUSTOMER, Status.PROCESSING)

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
        ticket.context.reply, ticket.pending, ticket.held, ticket.untold = reply, (), None, ()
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

    def _rest(self, stage: Stage, status: Status, *, asking: PendingTask | None = None) -> None:
        self.ticket.stage, self.ticket.status = stage, status
        if asking:
            self.ask_for_review(asking)
        handoff = self.ticket.context.handoff if asking else None
        self.say(TicketRested(stage=stage, status=status, handoff=handoff), to=None, about=stage)
