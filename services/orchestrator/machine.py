"""The ticket state machine: (state, event, now) -> (state, messages), with no I/O.

An event that was already applied, or that answers a task nobody waits for, changes nothing. That
is what makes at-least-once delivery take effect exactly once.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from deskhand.autonomy.earned import Earned
from deskhand.autonomy.judging import is_right
from deskhand.contracts.envelope import Envelope, after
from deskhand.contracts.facts import Reply
from deskhand.contracts.ids import derive_id
from deskhand.contracts.payloads import (
    ActionSettled,
    CustomerRated,
    CustomerWrote,
    Failed,
    IntentProposed,
    PersonTookOver,
    ProposalAccepted,
    ProposalRejected,
    ReviewerDecided,
    ReviewQueued,
)
from deskhand.contracts.ticket import PendingTask, TicketState
from deskhand.contracts.vocabulary import ORCHESTRATOR, HandoffReason
from deskhand.services.orchestrator.autonomy import basis_of, rule_on
from deskhand.services.orchestrator.conversation import give_way, hear_customer, hear_feedback
from deskhand.services.orchestrator.decision import decide
from deskhand.services.orchestrator.delivery import Delivery
from deskhand.services.orchestrator.roster import Roster
from deskhand.services.orchestrator.scoring import score
from deskhand.services.orchestrator.steps import Steps
from deskhand.services.orchestrator.turn import ACTION, INSPECTION, PAUSE, PERSON, SETTLING, Turn
from deskhand.settings import Policy
from deskhand.shop.notices import with_terms

AWAY = timedelta(seconds=2)
"""A deadline that is noticed this late shows an outage or a backlog."""


@dataclass(frozen=True)
class Overdue:
    """Act on the deadlines and pauses that have run out."""

    lost_before: datetime | None = None
    """Tasks from before this time are known to be lost. They are sent again at once."""


type Event = Envelope | Overdue


class Outcome(NamedTuple):
    ticket: TicketState
    messages: list[Envelope]


def advance(
    ticket: TicketState, event: Event, now: datetime, policy: Policy, roster: Roster, earned: Earned
) -> Outcome:
    """Apply one event. `ticket` itself is left as it was."""
    now = now if isinstance(event, Overdue) else after(event.timestamp, now)
    turn = Turn(ticket.fork(), now, policy)
    steps, delivery = Steps(turn, roster, earned), Delivery(turn, roster)
    if isinstance(event, Overdue):
        _keep_deadlines(turn, steps, delivery, event)
    elif event.msg_id not in ticket.heard:
        _count_cost(turn, event)
        if ORCHESTRATOR in event.receivers:
            _hear(turn, steps, delivery, event)
    if not (turn.ticket.stage.at_rest or turn.ticket.pending) and turn.ticket.context.draft:
        _conclude(turn, delivery, earned)
    return Outcome(turn.ticket, turn.messages)


def abandon(ticket: TicketState, now: datetime, policy: Policy, cause: str) -> Outcome:
    """Give a ticket to a person because `advance` could not deal with it."""
    turn = Turn(ticket.fork(), now, policy)
    turn.hand_off(HandoffReason.STEP_FAILED, f"The orchestrator failed with {cause}.")
    return Outcome(turn.ticket, turn.messages)


def _hear(turn: Turn, steps: Steps, delivery: Delivery, event: Envelope) -> None:
    ticket = turn.ticket
    match event.payload:
        case CustomerWrote() as wrote:
            hear_customer(turn, steps, event, wrote)
        case ReviewerDecided() as decided:
            decide(turn, delivery, event, decided)
        case _ if task := ticket.waiting_for(event):
            _take_answer(turn, steps, delivery, task, event)
        case ActionSettled() as late:
            delivery.hear_of_action(None, late)
        case CustomerRated() as rated:
            hear_feedback(turn, event, rated)
        case PersonTookOver() as taken:
            give_way(turn, delivery, event, taken)


def _take_answer(
    turn: Turn, steps: Steps, delivery: Delivery, task: PendingTask, event: Envelope
) -> None:
    answer = event.payload
    in_plan = task.step not in (ACTION, INSPECTION, PERSON)
    if in_plan and isinstance(answer, Failed) and answer.code.is_storm:
        steps.stop_storm(task, answer)  # any agent in the chain may raise it
    elif event.sender != task.agent:
        return
    elif task.step == ACTION:
        delivery.hear_of_action(task, answer)
    elif task.step == INSPECTION:
        delivery.hear_of_inspection(task, answer)
    elif task.step == PERSON:
        if isinstance(answer, ReviewQueued):  # after anything else, ask again at the deadline
            turn.stop_waiting(task)
    elif isinstance(answer, IntentProposed):
        _weigh_proposal(turn, event, answer)
    else:
        steps.take_answer(task, answer, event.method)


def _conclude(turn: Turn, delivery: Delivery, earned: Earned) -> None:
    """Every step has ended. Send the draft, ask the customer or a person, or score a trial."""
    ticket, context = turn.ticket, turn.ticket.context
    handoff, context.sample = rule_on(ticket, turn.policy, earned, turn.now)
    draft = context.draft
    assert draft
    if ticket.expect:
        if (right := is_right(ticket.expect, context)) is not None:
            score(turn, right=right, sample=derive_id(ticket.opening, context.sample))
        context.handoff = handoff
        turn.complete(None)
    elif handoff:
        turn.hand_off(handoff.reason, handoff.detail)
    elif draft.action and not context.confirmed:
        assert context.claim
        terms = with_terms(draft.text, context.claim, turn.policy.after_sales)
        turn.ask_the_customer(Reply(text=terms, citations=(), automatic=True), offer=draft.action)
    elif draft.action and PAUSE not in ticket.done and turn.policy.conversation.action_pause:
        ticket.done += (PAUSE,)
        turn.pause(PAUSE, turn.policy.conversation.action_pause)
    else:
        ticket.basis = basis_of(context, turn.policy, earned)
        reply = Reply(text=draft.text, citations=draft.citations, automatic=True)
        delivery.send(reply, draft.action)


def _keep_deadlines(turn: Turn, steps: Steps, delivery: Delivery, event: Overdue) -> None:
    ticket = turn.ticket
    if (
        not (ticket.stage.at_rest or ticket.held)
        and ticket.deadline
        and ticket.deadline <= turn.now
    ):
        waiting = " and ".join(task.step for task in ticket.pending)
        turn.hand_off(HandoffReason.OUT_OF_TIME, f"The time budget ran out, waiting for {waiting}.")
        return
    for task in ticket.pending:
        lost = event.lost_before is not None and task.since < event.lost_before
        if task not in ticket.pending or not (lost or task.due_at <= turn.now):
            continue
        if task.step in (SETTLING, PAUSE):
            _end_pause(turn, steps, task)
        elif task.step == PERSON:
            turn.ask_for_review(task)
        elif task.step == ACTION:
            delivery.ask_for_action(task)
        elif task.step == INSPECTION:
            turn.stop_waiting(task)
        elif lost or task.id is None:
            steps.resume(task)
        else:
            steps.time_out(task)


def _end_pause(turn: Turn, steps: Steps, task: PendingTask) -> None:
    """If the orchestrator was away meanwhile, the customer's next words may still be on the bus."""
    if turn.now < task.due_at:
        return
    if turn.now > task.due_at + AWAY and not task.retries:
        turn.wait(task, until=turn.now + (task.due_at - task.since), retries=1)
        return
    turn.stop_waiting(task)
    if task.step == SETTLING:
        steps.proceed()


def _count_cost(turn: Turn, event: Envelope) -> None:
    """Late answers count, and so does a task that was done twice: the calls were paid for."""
    ticket = turn.ticket
    if (
        event.calls
        and (bill := derive_id(event.msg_id, event.calls[0].started_at)) not in ticket.heard
    ):
        ticket.heard += (bill,)
        ticket.cost = ticket.cost.with_calls(event.calls)
        ticket.context.calls += len(event.calls)


def _weigh_proposal(turn: Turn, event: Envelope, proposal: IntentProposed) -> None:
    """Only a clearly surer intent replaces the writer's, and only before the evidence is chosen."""
    context = turn.ticket.context
    turn.ticket.heard += (event.msg_id,)
    to_beat = (context.intent.confidence if context.intent else 0) + turn.policy.arbitration.margin
    verdict: ProposalAccepted | ProposalRejected = ProposalAccepted()
    if context.arbitration:
        verdict = ProposalRejected(reason="The evidence has been chosen already.")
    elif proposal.intent.confidence < to_beat:
        verdict = ProposalRejected(reason=f"It needs a confidence of {to_beat:.2f}.")
    else:
        context.intent = proposal.intent
    turn.say(verdict, to=event.sender, about=event.msg_id, in_reply_to=event.msg_id)
