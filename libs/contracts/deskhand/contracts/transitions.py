"""The table of a ticket's stages and transitions. `TicketState.move` applies it."""

from enum import StrEnum, auto
from typing import NamedTuple

from deskhand.contracts.enums import Stage, Status


class Trigger(StrEnum):
    """What moves a ticket from one stage to another."""

    CUSTOMER_WROTE = auto()
    WORK_STARTED = auto()
    INTENT_FOUND = auto()
    EVIDENCE_CHOSEN = auto()
    DRAFT_WRITTEN = auto()
    DRAFT_ACCEPTED = auto()
    CUSTOMER_CONFIRMED = auto()
    ACTION_STARTED = auto()
    QUESTION_SENT = auto()
    REPLY_SENT = auto()
    HANDED_OFF = auto()
    CLOSED = auto()


class Transition(NamedTuple):
    sources: frozenset[Stage]
    stage: Stage
    status: Status = Status.PROCESSING


class IllegalTransition(Exception):
    """The table does not allow this trigger in the ticket's stage."""


ANY_STAGE = frozenset(Stage)
IN_PLAN = frozenset(stage for stage in Stage if not stage.at_rest) - {Stage.ACTING}
"""Agents are at work. The plan orders these stages, and a rejected draft goes back."""
_RECEIVED = frozenset({Stage.RECEIVED})
_DECIDING = IN_PLAN | {Stage.NEEDS_HUMAN}

TRANSITIONS = {
    Trigger.CUSTOMER_WROTE: Transition(ANY_STAGE, Stage.RECEIVED, Status.OPEN),
    Trigger.WORK_STARTED: Transition(_RECEIVED, Stage.RECEIVED),
    Trigger.INTENT_FOUND: Transition(IN_PLAN, Stage.INTENT_CLASSIFIED),
    Trigger.EVIDENCE_CHOSEN: Transition(IN_PLAN, Stage.EVIDENCE_GATHERED),
    Trigger.DRAFT_WRITTEN: Transition(IN_PLAN, Stage.PLAN_GENERATED),
    Trigger.DRAFT_ACCEPTED: Transition(IN_PLAN, Stage.COMPLIANCE_CHECKED),
    Trigger.CUSTOMER_CONFIRMED: Transition(_RECEIVED, Stage.COMPLIANCE_CHECKED),
    Trigger.ACTION_STARTED: Transition(_DECIDING, Stage.ACTING),
    Trigger.QUESTION_SENT: Transition(_DECIDING, Stage.WAITING_CUSTOMER),
    Trigger.REPLY_SENT: Transition(_DECIDING | {Stage.ACTING}, Stage.COMPLETED, Status.RESOLVED),
    Trigger.HANDED_OFF: Transition(ANY_STAGE, Stage.NEEDS_HUMAN),
    Trigger.CLOSED: Transition(ANY_STAGE, Stage.COMPLETED, Status.CLOSED),
}
