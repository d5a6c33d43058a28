"""Checks a random sample of the replies that were sent once more."""

from dataclasses import replace
from datetime import timedelta

from deskhand.contracts.enums import Skill
from deskhand.contracts.facts import Reply
from deskhand.contracts.ids import stable_random
from deskhand.contracts.payloads import DraftRejected, Payload
from deskhand.contracts.waits import InspectionWait, ReviewWait, Wait
from deskhand.features.skills.reply import check_task
from deskhand_orchestrator.machine.update import TicketUpdate


def inspect_sample(update: TicketUpdate, reply: Reply) -> None:
    """Ask for a check of the reply just sent, if it is drawn and still rests on the evidence."""
    ticket, context = update.ticket, update.ticket.context
    if stable_random(ticket.id, ticket.turn, ":inspection") >= update.policy.inspection_share:
        return
    checks = (step for step in update.policy.plan_catalog.main if step.skill is Skill.CHECK_DRAFT)
    step, draft = next(checks, None), context.draft
    if not (step and draft and context.arbitration and reply.citations == draft.citations):
        return
    if agent := update.conditions.routes[step.name].first:
        asked = replace(ticket, messages=ticket.messages[:-1])
        request = check_task(asked, draft.model_copy(update={"text": reply.text}), attempt=1)
        wait = InspectionWait(since=update.now, due_at=update.now)
        reply_by = update.now + timedelta(seconds=step.timeout)
        update.ask(wait, request, agent=agent, reply_by=reply_by)


def handle_result(update: TicketUpdate, wait: Wait, answer: Payload) -> None:
    """Report a failed check to the reviewers. The ticket's stage stays as it is."""
    update.stop_waiting(wait)
    if isinstance(answer, DraftRejected):
        update.ticket.context.findings = answer.reasons
        update.ask_for_review(ReviewWait(since=update.now, due_at=update.now))
