"""The ticket state machine: (state, event, now) -> (state, messages), with no I/O.

An event that was already applied, or that answers a task nobody waits for, changes nothing. That
is what makes at-least-once delivery take effect exactly once.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from deskhand.contracts.envelope import Envelope, after
from deskhand.contracts.facts import Embedding, Handoff, Reply
from deskhand.contracts.ids import derive_id
from deskhand.contracts.payloads import (
    Arbitrated,
    CustomerWrote,
    Failed,
    IntentClassified,
    Payload,
    ReviewEnded,
    ReviewerDecided,
    ReviewQueued,
    ReviewTicket,
    TicketRested,
)
from deskhand.contracts.ticket import Message, PendingTask, TicketState
from deskhand.contracts.vocabulary import (
    ORCHESTRATOR,
    REVIEW,
    Author,
    ErrorCode,
    HandoffReason,
    Skill,
    Stage,
    Status,
)
from deskhand.services.orchestrator import skills
from deskhand.services.orchestrator.arbitration import arbitrate
from deskhand.services.orchestrator.autonomy import reason_to_hand_off
from deskhand.settings import Policy, Step

REVIEW_TIMEOUT = 30


@dataclass(frozen=True)
class Overdue:
    """Stop waiting for the tasks that are past their deadline."""

    sent_before: datetime | None = None
    """Also for those sent before this time, which are known to be lost."""


Event = Envelope | Overdue


class Outcome(NamedTuple):
    ticket: TicketState
    messages: list[Envelope]


def advance(ticket: TicketState, event: Event, now: datetime, policy: Policy) -> Outcome:
    """Apply one event. `ticket` itself is left as it was."""
    transition = _Transition(ticket.fork(), now, policy)
    transition.apply(event)
    return Outcome(transition.ticket, transition.messages)


class _Transition:
    def __init__(self, ticket: TicketState, now: datetime, policy: Policy) -> None:
        self.ticket = ticket
        self.messages: list[Envelope] = []
        self._now = now
        self._policy = policy
        self._steps = {step.name: step for step in policy.plan}
        self._embedding: Embedding | None = None

    def apply(self, event: Event) -> None:
        if isinstance(event, Overdue):
            self._time_out(event)
            return
        if ORCHESTRATOR not in event.receivers or event.msg_id in self.ticket.heard:
            return
        self._now = after(event.timestamp, self._now)
        match event.payload:
            case CustomerWrote() as wrote:
                self._begin_turn(event, wrote)
            case ReviewerDecided() as decided:
                self._decide(event, decided)
            case _:
                self._take_answer(event)

    # Events

    def _begin_turn(self, event: Envelope, wrote: CustomerWrote) -> None:
        self.ticket.begin_turn(event, wrote)
        self.ticket.status = Status.PROCESSING
        self._proceed()

    def _take_answer(self, event: Envelope) -> None:
        task = next((task for task in self.ticket.pending if task.id == event.in_reply_to), None)
        if task is None or event.sender != task.agent:
            return
        answer = event.payload
        if task.step == REVIEW:
            if isinstance(answer, ReviewQueued):  # after anything else, ask again at the deadline
                self._stop_waiting(task)
                self._tick()
            return
        self._stop_waiting(task)
        step = self._steps.get(task.step)
        if isinstance(answer, Failed):
            self._fail(task, answer)
        elif step and isinstance(answer, skills.TASKS[step.skill].answer):
            skills.record(self.ticket, task.agent, answer)
            if isinstance(answer, IntentClassified):
                self._embedding = answer.embedding
            self._finish(step)
        else:
            detail = f"payload.kind: {answer.kind} does not answer this step"
            self._fail(task, Failed(code=ErrorCode.INVALID_MESSAGE, detail=detail))

    def _time_out(self, event: Overdue) -> None:
        for task in self.ticket.pending:
            lost = event.sent_before is not None and task.sent_at < event.sent_before
            if (lost or task.reply_by <= self._now) and task in self.ticket.pending:
                self._stop_waiting(task)
                if task.step == REVIEW:
                    self._ask_for_review(task.attempt + 1)
                else:
                    self._fail(task, Failed(code=ErrorCode.TIMEOUT, detail="no answer in time"))

    def _decide(self, event: Envelope, decided: ReviewerDecided) -> None:
        ticket = self.ticket
        ticket.heard += (event.msg_id,)
        if ticket.stage is not Stage.NEEDS_HUMAN or decided.turn != ticket.turn:
            return
        ticket.context.intent = decided.intent or ticket.context.intent
        ticket.in_review_since = None
        self._say(ReviewEnded(turn=ticket.turn), to=REVIEW)
        self._complete(decided.reply)

    # The plan

    def _proceed(self) -> None:
        """Start every step whose needs have ended."""
        ticket = self.ticket
        begun = {*ticket.done, *(task.step for task in ticket.pending)}
        for step in self._policy.plan:
            if step.name in begun or not all(need in ticket.done for need in step.needs):
                continue
            if step.skill is not Skill.DRAFT_REPLY or self._choose_evidence():
                self._start(step, attempt=1)
        if not ticket.pending:
            self._hand_off(
                HandoffReason.STEP_FAILED, "The plan changed while this ticket was in it."
            )
        self._tick()

    def _choose_evidence(self) -> bool:
        """Arbitrate. If nothing is worth drafting from, hand off and return False."""
        context, rules = self.ticket.context, self._policy.arbitration
        self.ticket.stage = Stage.EVIDENCE_GATHERED
        if context.proposals:
            context.arbitration = arbitrate(context.proposals, rules)
            self._say(Arbitrated(arbitration=context.arbitration), to=ORCHESTRATOR)
            if context.arbitration.scores[0].score >= rules.min_score:
                return True
        detail = "No article or past ticket matches well enough to draft from."
        self._hand_off(HandoffReason.NO_EVIDENCE, detail)
        return False

    def _start(self, step: Step, *, attempt: int) -> None:
        task = skills.task(step.skill, self.ticket, attempt=attempt, embedding=self._embedding)
        self._ask(task, step=step.name, agent=step.agent, attempt=attempt, timeout=step.timeout)

    def _finish(self, step: Step) -> None:
        self.ticket.done += (step.name,)
        if step.skill is not Skill.DRAFT_REPLY:
            self._proceed()
        elif handoff := reason_to_hand_off(self.ticket, self._policy):
            self._hand_off(handoff.reason, handoff.detail)
        elif draft := self.ticket.context.draft:
            self._complete(Reply(text=draft.text, citations=draft.citations, automatic=True))

    def _fail(self, task: PendingTask, failure: Failed) -> None:
        step = self._steps.get(task.step)
        if step and failure.code.retryable and task.attempt <= step.retries:
            self._start(step, attempt=task.attempt + 1)
        elif step and step.optional:
            self._finish(step)
        else:
            detail = f"The {task.step} step failed with {failure.code} ({failure.detail})."
            self._hand_off(HandoffReason.STEP_FAILED, detail)

    # Coming to rest

    def _hand_off(self, reason: HandoffReason, detail: str) -> None:
        ticket = self.ticket
        ticket.context.handoff = Handoff(reason=reason, detail=detail)
        ticket.in_review_since = ticket.in_review_since or self._now
        ticket.pending = ()
        self._ask_for_review(attempt=1)
        self._rest(Stage.NEEDS_HUMAN, Status.PROCESSING)

    def _ask_for_review(self, attempt: int) -> None:
        ticket = self.ticket
        assert ticket.context.handoff
        assert ticket.in_review_since
        task = ReviewTicket(
            attempt=attempt,
            turn=ticket.turn,
            summary=ticket.summary,
            handoff=ticket.context.handoff,
            waiting_since=ticket.in_review_since,
        )
        timeout = REVIEW_TIMEOUT * min(attempt, 20)
        self._ask(task, step=REVIEW, agent=REVIEW, attempt=attempt, timeout=timeout)

    def _complete(self, reply: Reply | None) -> None:
        ticket = self.ticket
        ticket.context.reply, ticket.pending = reply, ()
        if reply:
            author = Author.DESKHAND if reply.automatic else Author.REVIEWER
            sent = Message(author=author, text=reply.text, citations=reply.citations, at=self._now)
            ticket.messages += (sent,)
        self._rest(Stage.COMPLETED, Status.RESOLVED if reply else Status.CLOSED)

    def _rest(self, stage: Stage, status: Status) -> None:
        self.ticket.stage, self.ticket.status = stage, status
        handoff = self.ticket.context.handoff if stage is Stage.NEEDS_HUMAN else None
        self._say(TicketRested(stage=stage, status=status, handoff=handoff), to=None, about=stage)

    # Messages

    def _ask(self, task: Payload, *, step: str, agent: str, attempt: int, timeout: float) -> None:
        reply_by = self._now + timedelta(seconds=timeout)
        sent = self._say(task, to=agent, about=f"{step}:{attempt}", reply_by=reply_by)
        pending = PendingTask(
            id=sent.msg_id,
            step=step,
            agent=agent,
            attempt=attempt,
            sent_at=sent.timestamp,
            reply_by=reply_by,
        )
        self.ticket.pending += (pending,)

    def _stop_waiting(self, task: PendingTask) -> None:
        self.ticket.pending = tuple(other for other in self.ticket.pending if other is not task)

    def _say(
        self, payload: Payload, *, to: str | None, about: str = "", reply_by: datetime | None = None
    ) -> Envelope:
        """The id depends only on what is said, so saying it again is recognised as a duplicate."""
        envelope = Envelope(
            msg_id=derive_id(self.ticket.id, self.ticket.turn, payload.kind, about),
            conversation_id=self.ticket.id,
            sender=ORCHESTRATOR,
            receivers=(to,) if to else (),
            performative=payload.performative,
            payload=payload,
            timestamp=self._tick(),
            reply_by=reply_by,
        )
        self.messages.append(envelope)
        return envelope

    def _tick(self) -> datetime:
        self.ticket.updated_at = after(self.ticket.updated_at, self._now)
        return self.ticket.updated_at
