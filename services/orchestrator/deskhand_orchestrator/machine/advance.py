"""The ticket state machine: (state, event, now) -> (state, messages), with no I/O.

An event that was already applied, or that answers a task nobody waits for, changes nothing. That
is what makes at-least-once delivery take effect exactly once.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from deskhand.contracts.enums import ORCHESTRATOR, HandoffReason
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
from deskhand.features.autonomy.case_grading import is_right
from deskhand.features.autonomy.state import AutonomyState
from deskhand.features.shop.action_messages import with_terms
from deskhand.infra.settings import Policy
from deskhand_orchestrator.machine.customer_events import hand_over, handle_feedback, handle_message
from deskhand_orchestrator.machine.delivery import Delivery
from deskhand_orchestrator.machine.review_events import decide
from deskhand_orchestrator.machine.scoring import score
from deskhand_orchestrator.machine.steps import Steps
from deskhand_orchestrator.machine.update import (
    ACTION,
    INSPECTION,
    PAUSE,
    PERSON,
    SETTLING,
    TicketUpdate,
)
from deskhand_orchestrator.policies.autonomy import basis_of, rule_on
from deskhand_orchestrator.policies.routing import Roster

AWAY = timedelta(seconds=2)
"""A deadline that is noticed this late shows an outage or a backlog."""


@dataclass(frozen=True)
class Overdue:
    """Act on the deadlines and pauses that have run out."""

    lost_before: datetime | None = None
    """Tasks from before this time are known to be lost. They are sent again at once."""


type Event = Envelope | Overdue


class Advanced(NamedTuple):
    ticket: TicketState
    messages: list[Envelope]


def advance(
    ticket: TicketState,
    event: Event,
    now: datetime,
    policy: Policy,
    roster: Roster,
    earned: AutonomyState,
) -> Advanced:
    """Apply one event. `ticket` itself is left as it was."""
    now = now if isinstance(event, Overdue) else after(event.timestamp, now)
    update = TicketUpdate(ticket.fork(), now, policy)
    steps, delivery = Steps(update, roster, earned), Delivery(update, roster)
    if isinstance(event, Overdue):
        _keep_deadlines(update, steps, delivery, event)
    elif event.msg_id not in ticket.heard:
        _count_cost(update, event)
        if ORCHESTRATOR in event.receivers:
            _hear(update, steps, delivery, event)
    if not (update.ticket.stage.at_rest or update.ticket.pending) and update.ticket.context.draft:
        _conclude(update, delivery, earned)
    return Advanced(update.ticket, update.messages)


def abandon(ticket: TicketState, now: datetime, policy: Policy, cause: str) -> Advanced:
    """Give a ticket to a person because `advance` could not deal with it."""
    update = TicketUpdate(ticket.fork(), now, policy)
    update.hand_off(HandoffReason.STEP_FAILED, f"The orchestrator failed with {cause}.")
    return Advanced(update.ticket, update.messages)


def _hear(update: TicketUpdate, steps: Steps, delivery: Delivery, event: Envelope) -> None:
    ticket = update.ticket
    match event.payload:
        case CustomerWrote() as wrote:
            handle_message(update, steps, event, wrote)
        case ReviewerDecided() as decided:
            decide(update, delivery, event, decided)
        case _ if task := ticket.waiting_for(event):
            _take_answer(update, steps, delivery, task, event)
        case ActionSettled() as late:
            delivery.hear_of_action(None, late)
        case CustomerRated() as rated:
            handle_feedback(update, event, rated)
        case PersonTookOver() as taken:
            hand_over(update, delivery, event, taken)


def _take_answer(
    update: TicketUpdate, steps: Steps, delivery: Delivery, task: PendingTask, event: Envelope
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
            update.stop_waiting(task)
    elif isinstance(answer, IntentProposed):
        _weigh_proposal(update, event, answer)
    else:
        steps.take_answer(task, answer, event.method)


def _conclude(update: TicketUpdate, delivery: Delivery, earned: AutonomyState) -> None:
    """Every step has ended. Send the draft, ask the customer or a person, or score a trial."""
    ticket, context = update.ticket, update.ticket.context
    handoff, context.sample = rule_on(ticket, update.policy, earned, update.now)
    draft = context.draft
    assert draft
    if ticket.expect:
        if (right := is_right(ticket.expect, context)) is not None:
            score(update, right=right, sample=derive_id(ticket.opening, context.sample))
        context.handoff = handoff
        update.complete(None)
    elif handoff:
        update.hand_off(handoff.reason, handoff.detail)
    elif draft.action and not context.confirmed:
        assert context.claim
        terms = with_terms(draft.text, context.claim, update.policy.after_sales)
        update.ask_the_customer(Reply(text=terms, citations=(), automatic=True), offer=draft.action)
    elif draft.action and PAUSE not in ticket.done and update.policy.conversation.action_pause:
        ticket.done += (PAUSE,)
        update.pause(PAUSE, update.policy.conversation.action_pause)
    else:
        ticket.basis = basis_of(context, update.policy, earned)
        reply = Reply(text=draft.text, citations=draft.citations, automatic=True)
        delivery.send(reply, draft.action)


def _keep_deadlines(update: TicketUpdate, steps: Steps, delivery: Delivery, event: Overdue) -> None:
    ticket = update.ticket
    if (
        not (ticket.stage.at_rest or ticket.held)
        and ticket.deadline
        and ticket.deadline <= update.now
    ):
        waiting = " and ".join(task.step for task in ticket.pending)
        update.hand_off(
            HandoffReason.OUT_OF_TIME, f"The time budget ran out, waiting for {waiting}."
        )
        return
    for task in ticket.pending:
        lost = event.lost_before is not None and task.since < event.lost_before
        if task not in ticket.pending or not (lost or task.due_at <= update.now):
            continue
        if task.step in (SETTLING, PAUSE):
            _end_pause(update, steps, task)
        elif task.step == PERSON:
            update.ask_for_review(task)
        elif task.step == ACTION:
            delivery.ask_for_action(task)
        elif task.step == INSPECTION:
            update.stop_waiting(task)
        elif lost or task.id is None:
            steps.resume(task)
        else:
            steps.time_out(task)


def _end_pause(update: TicketUpdate, steps: Steps, task: PendingTask) -> None:
    """If the orchestrator was away meanwhile, the customer's next words may still be on the bus."""
    if update.now < task.due_at:
        return
    if update.now > task.due_at + AWAY and not task.retries:
        update.wait(task, until=update.now + (task.due_at - task.since), retries=1)
        return
    update.stop_waiting(task)
    if task.step == SETTLING:
        steps.proceed()


def _count_cost(update: TicketUpdate, event: Envelope) -> None:
    """Late answers count, and so does a task that was done twice: the calls were paid for."""
    ticket = update.ticket
    if (
        event.calls
        and (bill := derive_id(event.msg_id, event.calls[0].started_at)) not in ticket.heard
    ):
        ticket.heard += (bill,)
        ticket.cost = ticket.cost.with_calls(event.calls)
        ticket.context.calls += len(event.calls)


def _weigh_proposal(update: TicketUpdate, event: Envelope, proposal: IntentProposed) -> None:
    """Only a clearly surer intent replaces the writer's, and only before the evidence is chosen."""
    context = update.ticket.context
    update.ticket.heard += (event.msg_id,)
    to_beat = (
        context.intent.confidence if context.intent else 0
    ) + update.policy.arbitration.margin
    verdict: ProposalAccepted | ProposalRejected = ProposalAccepted()
    if context.arbitration:
        verdict = ProposalRejected(reason="The evidence has been chosen already.")
    elif proposal.intent.confidence < to_beat:
        verdict = ProposalRejected(reason=f"It needs a confidence of {to_beat:.2f}.")
    else:
        context.intent = proposal.intent
    update.say(verdict, to=event.sender, about=event.msg_id, in_reply_to=event.msg_id)
