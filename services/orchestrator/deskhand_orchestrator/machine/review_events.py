"""Handles a reviewer's decision: scores the draft, carries it out, and learns from it."""

from deskhand.contracts.conversation import AnswerBasis
from deskhand.contracts.documents import PastTicket
from deskhand.contracts.enums import REVIEW, HandoffReason, Source, Stage
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.ids import lesson_id
from deskhand.contracts.payloads import ReviewEnded, ReviewerDecided
from deskhand.contracts.ticket import TicketState
from deskhand.features.autonomy.review_checks import is_hurried, upholds
from deskhand.language.promises import says_done
from deskhand_orchestrator.machine import delivery
from deskhand_orchestrator.machine.scoring import score_review
from deskhand_orchestrator.machine.update import ABOUT_THE_ACTION, TicketUpdate

_NOT_ABOUT_THE_DRAFT = (
    *ABOUT_THE_ACTION,
    HandoffReason.ASKED_FOR_PERSON,
    HandoffReason.DID_NOT_HELP,
    HandoffReason.SOUNDS_AUTOMATIC,
    HandoffReason.NO_TEXT,
    HandoffReason.RESTORED,
)


def handle_decision(update: TicketUpdate, event: Envelope, decided: ReviewerDecided) -> None:
    """Score the draft and carry out the decision, unless the ticket has moved on since."""
    ticket, context = update.ticket, update.ticket.context
    ticket.heard += (event.msg_id,)
    per_hour = update.policy.cost.person_per_hour
    ticket.cost = ticket.cost.with_person(decided.seconds, per_hour=per_hour)
    if ticket.stage is not Stage.NEEDS_HUMAN or decided.round != ticket.round:
        return
    if _judges_a_draft(ticket):
        score_review(update, decided)
    if _teaches(ticket, decided):
        ticket.basis = AnswerBasis(lesson=lesson_id(ticket.id, ticket.round))
    elif ticket.answers and decided.reply and decided.decision != "ask":
        ticket.basis = None
    update.say(ReviewEnded(round=ticket.round), to=REVIEW)
    context.intent = decided.intent or context.intent
    ticket.in_review_since = None
    ticket.decided += (event.msg_id,)
    if decided.reply is None or ticket.taken_over_by:
        update.complete(None)
    elif decided.decision == "ask":
        update.ask_the_customer(decided.reply, (), decided.by)
    elif context.question and upholds(decided):
        update.ask_the_customer(decided.reply, context.question.options, decided.by)
    else:
        action = ticket.open_action if decided.act else None
        delivery.send(update, decided.reply, action, decided.act, decided.by)


def lesson(ticket: TicketState, decided: ReviewerDecided) -> PastTicket | None:
    """Return the past ticket that a decision adds to the history, if any.

    `ticket` is as the reviewer saw it.

    Only a first question is learnt: a follow-up makes no sense without its conversation.
    """
    context, reply = ticket.context, decided.reply
    if reply is None or not _teaches(ticket, decided):
        return None
    label = decided.intent.label if decided.intent else None
    articles, resolution = decided.articles, reply.text
    if _judges_a_draft(ticket) and upholds(decided):
        evidence = context.winner.candidate
        if not decided.intent and context.intent and context.intent.label in evidence.intents:
            label = context.intent.label
        if evidence.source is Source.ARTICLE:
            articles = articles or (evidence.id,)
        elif evidence.source is Source.HISTORY and decided.decision == "approve":
            resolution = evidence.passages[evidence.best].text
    personal = context.is_personal or says_done(resolution)
    return PastTicket(
        id=lesson_id(ticket.id, ticket.round),
        body=ticket.inquiry,
        intent=label,
        out_of_scope=decided.intent is not None and label is None,
        articles=articles,
        resolution=None if personal else resolution,
        customer_id=ticket.customer_id,
    )


def _teaches(ticket: TicketState, decided: ReviewerDecided) -> bool:
    handoff = ticket.context.handoff
    again = ticket.answers or (handoff and handoff.reason in ABOUT_THE_ACTION)
    answers = decided.reply is not None and decided.decision != "ask"
    return answers and not (again or is_hurried(ticket, decided))


def _judges_a_draft(ticket: TicketState) -> bool:
    context = ticket.context
    first_look = context.handoff and context.handoff.reason not in _NOT_ABOUT_THE_DRAFT
    return bool(context.draft and context.arbitration and first_look)
