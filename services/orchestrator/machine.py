"""The ticket state machine: (state, event, now) -> (state, messages), with no I/O.

An event that was already applied, or that answers a task nobody waits for, changes nothing. That
is what makes at-least-once delivery take effect exactly once.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from deskhand.contracts.envelope import Envelope, after
from deskhand.contracts.payloads import (
    CustomerWrote,
    Failed,
    IntentProposed,
    ProposalAccepted,
    ProposalRejected,
    ReviewEnded,
    ReviewerDecided,
    ReviewQueued,
)
from deskhand.contracts.ticket import PendingTask, TicketState
from deskhand.contracts.vocabulary import ORCHESTRATOR, REVIEW, HandoffReason, Stage, Status
from deskhand.services.orchestrator.roster import Roster
from deskhand.services.orchestrator.steps import Steps
from deskhand.services.orchestrator.turn import Turn
from deskhand.settings import Policy


@dataclass(frozen=True)
class Overdue:
    """Act on the deadlines and pauses that have run out."""

    lost_before: datetime | None = None
    """Tasks from before this time are known to be lost. They are sent again at once."""


Event = Envelope | Overdue


class Outcome(NamedTuple):
    ticket: TicketState
    messages: list[Envelope]


def advance(
    ticket: TicketState, event: Event, now: datetime, policy: Policy, roster: Roster
) -> Outcome:
    """Apply one event. `ticket` itself is left as it was."""
    turn = Turn(ticket.fork(), now if isinstance(event, Overdue) else after(event.timestamp, now))
    steps = Steps(turn, policy, roster)
    if isinstance(event, Overdue):
        _keep_deadlines(turn, steps, event)
    elif ORCHESTRATOR in event.receivers and event.msg_id not in ticket.heard:
        match event.payload:
            case CustomerWrote() as wrote:
                turn.ticket.begin_turn(event, wrote)
                turn.ticket.status = Status.PROCESSING
                turn.ticket.deadline = turn.now + timedelta(seconds=policy.budget)
                steps.proceed()
            case ReviewerDecided() as decided:
                _decide(turn, event, decided)
            case _ if task := ticket.waiting_for(event):
                _take_answer(turn, steps, task, event, policy)
    return Outcome(turn.ticket, turn.messages)


def abandon(ticket: TicketState, now: datetime, cause: str) -> Outcome:
    """Give a ticket to a person because `advance` could not deal with it."""
    turn = Turn(ticket.fork(), now)
    turn.hand_off(HandoffReason.STEP_FAILED, f"The orchestrator failed with {cause}.")
    return Outcome(turn.ticket, turn.messages)


def _take_answer(
    turn: Turn, steps: Steps, task: PendingTask, event: Envelope, policy: Policy
) -> None:
    answer = event.payload
    if isinstance(answer, Failed) and answer.code.is_storm:  # any agent in the chain may raise it
        steps.stop_storm(task, answer)
    elif event.sender != task.agent:
        return
    elif task.step == REVIEW:
        if isinstance(answer, ReviewQueued):  # after anything else, ask again at the deadline
            turn.stop_waiting(task)
    elif isinstance(answer, IntentProposed):
        _weigh_proposal(turn, event, answer, policy)
    else:
        steps.take_answer(task, answer)


def _keep_deadlines(turn: Turn, steps: Steps, event: Overdue) -> None:
    ticket = turn.ticket
    if not ticket.stage.at_rest and ticket.deadline and ticket.deadline <= turn.now:
        waiting = " and ".join(task.step for task in ticket.pending)
        turn.hand_off(HandoffReason.OUT_OF_TIME, f"The time budget ran out, waiting for {waiting}.")
        return
    for task in ticket.pending:
        lost = event.lost_before is not None and task.since < event.lost_before
        if task not in ticket.pending or not (lost or task.due_at <= turn.now):
            continue
        if task.step == REVIEW:
            turn.ask_for_review(task)
        elif lost or task.id is None:
            steps.resume(task)
        else:
            steps.time_out(task)


def _weigh_proposal(turn: Turn, event: Envelope, proposal: IntentProposed, policy: Policy) -> None:
    """Only a clearly surer intent replaces the writer's, and only before the evidence is chosen."""
    context = turn.ticket.context
    turn.ticket.heard += (event.msg_id,)
    to_beat = (context.intent.confidence if context.intent else 0) + policy.arbitration.margin
    verdict: ProposalAccepted | ProposalRejected = ProposalAccepted()
    if context.arbitration:
        verdict = ProposalRejected(reason="The evidence has been chosen already.")
    elif proposal.intent.confidence < to_beat:
        verdict = ProposalRejected(reason=f"It needs a confidence of {to_beat:.2f}.")
    else:
        context.intent = proposal.intent
    turn.say(verdict, to=event.sender, about=event.msg_id, in_reply_to=event.msg_id)


def _decide(turn: Turn, event: Envelope, decided: ReviewerDecided) -> None:
    ticket = turn.ticket
    ticket.heard += (event.msg_id,)
    if ticket.stage is Stage.NEEDS_HUMAN and decided.round == ticket.turn:
        ticket.context.intent = decided.intent or ticket.context.intent
        ticket.in_review_since = None
        ticket.decided += (ticket.turn,)
        turn.say(ReviewEnded(round=ticket.turn), to=REVIEW)
        turn.complete(decided.reply)
