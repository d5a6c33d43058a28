"""A ticket while one event is applied to it: what is said and awaited, and how it comes to rest."""

from datetime import datetime, timedelta

from deskhand.contracts.envelope import Envelope, after
from deskhand.contracts.facts import Handoff, Reply
from deskhand.contracts.ids import derive_id
from deskhand.contracts.payloads import Payload, ReviewTicket, TicketRested
from deskhand.contracts.ticket import Message, PendingTask, TicketState
from deskhand.contracts.vocabulary import ORCHESTRATOR, REVIEW, Author, HandoffReason, Stage, Status

REVIEW_TIMEOUT = timedelta(seconds=30)


class Turn:
    def __init__(self, ticket: TicketState, now: datetime) -> None:
        self.ticket = ticket
        self.now = now
        self.messages: list[Envelope] = []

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
        ticket = self.ticket
        ticket.updated_at = after(ticket.updated_at, self.now)
        envelope = Envelope(
            msg_id=derive_id(ticket.id, ticket.turn, payload.kind, about),
            conversation_id=ticket.id,
            sender=ORCHESTRATOR,
            receivers=(to,) if to else (),
            performative=payload.performative,
            payload=payload,
            timestamp=ticket.updated_at,
            reply_by=reply_by,
            in_reply_to=in_reply_to,
        )
        self.messages.append(envelope)
        return envelope

    def ask(self, task: PendingTask, payload: Payload, *, agent: str, reply_by: datetime) -> None:
        """Send the step's next attempt, and wait for its answer instead of any earlier one."""
        attempt = task.attempt + 1
        sent = self.say(payload, to=agent, about=f"{task.step}:{attempt}", reply_by=reply_by)
        self.wait(task, until=reply_by, id=sent.msg_id, agent=agent, attempt=attempt)

    def wait(self, task: PendingTask, *, until: datetime, **changes: object) -> None:
        self.stop_waiting(task)
        changes |= {"since": self.now, "due_at": until}
        self.ticket.pending += (task.model_copy(update=changes),)

    def stop_waiting(self, task: PendingTask) -> None:
        self.ticket.pending = tuple(t for t in self.ticket.pending if t.step != task.step)

    def hand_off(self, reason: HandoffReason, detail: str) -> None:
        ticket = self.ticket
        ticket.context.handoff = Handoff(reason=reason, detail=detail[:2000])
        ticket.in_review_since = ticket.in_review_since or self.now
        ticket.pending = ()
        self.ask_for_review(PendingTask(step=REVIEW, since=self.now, due_at=self.now))
        self._rest(Stage.NEEDS_HUMAN, Status.PROCESSING)

    def ask_for_review(self, task: PendingTask) -> None:
        """There is nothing to fall back on, so this is repeated, ever more slowly, for good."""
        ticket = self.ticket
        assert ticket.context.handoff
        assert ticket.in_review_since
        request = ReviewTicket(
            attempt=task.attempt + 1,
            round=ticket.turn,
            summary=ticket.summary,
            handoff=ticket.context.handoff,
            waiting_since=ticket.in_review_since,
        )
        reply_by = self.now + REVIEW_TIMEOUT * 2 ** min(task.attempt, 5)
        self.ask(task, request, agent=REVIEW, reply_by=reply_by)

    def complete(self, reply: Reply | None) -> None:
        ticket = self.ticket
        ticket.context.reply, ticket.pending = reply, ()
        if reply:
            author = Author.DESKHAND if reply.automatic else Author.REVIEWER
            sent = Message(author=author, text=reply.text, citations=reply.citations, at=self.now)
            if (intent := ticket.context.intent) and intent.label:
                ticket.answered_intents += (intent.label,)
            ticket.messages += (sent,)
        self._rest(Stage.COMPLETED, Status.RESOLVED if reply else Status.CLOSED)

    def _rest(self, stage: Stage, status: Status) -> None:
        self.ticket.stage, self.ticket.status = stage, status
        handoff = self.ticket.context.handoff if stage is Stage.NEEDS_HUMAN else None
        self.say(TicketRested(stage=stage, status=status, handoff=handoff), to=None, about=stage)
