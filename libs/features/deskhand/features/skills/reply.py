"""The skills that draft a reply and check it."""

from typing import override

from deskhand.contracts.enums import Role, Skill
from deskhand.contracts.facts import Draft, Inquiry
from deskhand.contracts.ids import derive_id
from deskhand.contracts.payloads import (
    CheckDraft,
    DraftAccepted,
    DraftRejected,
    DraftReply,
    ReplyDrafted,
)
from deskhand.contracts.ticket import TicketState
from deskhand.contracts.transitions import Trigger
from deskhand.features.skills.declaration import SkillDeclaration, TaskInputs
from deskhand.features.skills.orders import ANOTHER_CUSTOMERS_ORDER
from deskhand.infra.settings import Policy
from deskhand.language.articles.quotation import excerpt_of


class DraftReplySkill(SkillDeclaration[ReplyDrafted]):
    name = Skill.DRAFT_REPLY
    task = DraftReply
    writes = ("draft", "writer")
    purpose = "Writes the reply from what the other steps found."

    @override
    def build_task(self, ticket: TicketState, inputs: TaskInputs) -> DraftReply:
        context = ticket.context
        return DraftReply(
            attempt=inputs.attempt,
            inquiry=Inquiry(text=ticket.inquiry, customer_id=None),
            language=context.language,
            evidence=context.winner.candidate,
            claim=context.claim,
            customer_facts=context.customer_facts,
            rejections=context.rejections,
        )

    @override
    def forbids(self, ticket: TicketState, answer: ReplyDrafted) -> str | None:
        action = answer.draft.action
        is_foreign = action and action.customer_id != ticket.customer_id
        return ANOTHER_CUSTOMERS_ORDER if is_foreign else None

    @override
    def record(
        self, ticket: TicketState, answer: ReplyDrafted, agent: str, method: str | None
    ) -> None:
        ticket.move(Trigger.DRAFT_WRITTEN)
        quoted = answer.quotation_digest == derive_id(answer.draft.text)
        ticket.context.draft = answer.draft
        ticket.context.writer = None if quoted else f"{agent} {method}"

    @override
    def fallback(self, ticket: TicketState, policy: Policy) -> ReplyDrafted:
        """Return the bare evidence as a draft, with no greeting."""
        evidence, claim = ticket.context.winner.candidate, ticket.context.claim
        parts = (claim.statement if claim else None, excerpt_of(evidence).text, evidence.url)
        draft = Draft(
            text="\n\n".join(dict.fromkeys(filter(None, parts))),
            citations=(evidence.id,),
            language=evidence.language,
            action=claim.action if claim else None,
        )
        return ReplyDrafted(draft=draft)


class CheckDraftSkill(SkillDeclaration[DraftAccepted | DraftRejected]):
    name = Skill.CHECK_DRAFT
    task = CheckDraft
    role = Role.REVIEWER

    @override
    def build_task(self, ticket: TicketState, inputs: TaskInputs) -> CheckDraft:
        assert ticket.context.draft
        return check_task(ticket, ticket.context.draft, attempt=inputs.attempt)

    @override
    def record(
        self,
        ticket: TicketState,
        answer: DraftAccepted | DraftRejected,
        agent: str,
        method: str | None,
    ) -> None:
        if isinstance(answer, DraftAccepted):
            ticket.move(Trigger.DRAFT_ACCEPTED)


def check_task(ticket: TicketState, draft: Draft, *, attempt: int) -> CheckDraft:
    """Return the task that checks `draft` against the ticket's evidence."""
    return CheckDraft(
        attempt=attempt,
        inquiry=Inquiry(text=ticket.inquiry, customer_id=None),
        evidence=ticket.context.winner.candidate,
        claim=ticket.context.claim,
        customer_facts=ticket.context.customer_facts,
        draft=draft,
    )
