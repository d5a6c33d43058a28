"""The skill that finds the order that a customer means, or asks them which it is."""

from typing import override

from deskhand.contracts.after_sales import Claim
from deskhand.contracts.enums import HandoffReason, Skill, Source
from deskhand.contracts.facts import INQUIRY_LIMIT, Candidate, Draft, Handoff, Inquiry, Passage
from deskhand.contracts.ids import cited_order, order_citation
from deskhand.contracts.payloads import FindOrder, OrderFound
from deskhand.contracts.ticket import Proposal, TicketState
from deskhand.features.skills.declaration import CustomerQuestion, SkillDeclaration, TaskInputs
from deskhand.infra.settings import Step

MAX_QUESTIONS = 2
ANOTHER_CUSTOMERS_ORDER = "the order is another customer's"


class FindOrderSkill(SkillDeclaration[OrderFound]):
    name = Skill.FIND_ORDER
    task = FindOrder
    writes = ("claim", "question")
    purpose = "Finds the customer's order, and judges a refund, replacement or coupon."

    @override
    def applies_to(self, ticket: TicketState) -> bool:
        return bool(ticket.customer_id)

    @override
    def build_task(self, ticket: TicketState, inputs: TaskInputs) -> FindOrder:
        offered = next((m.options for m in reversed(ticket.exchange) if m.options), ())
        choice = "\n".join(message.wording for message in ticket.latest)[:INQUIRY_LIMIT]
        return FindOrder(
            attempt=inputs.attempt,
            inquiry=Inquiry(text=ticket.inquiry, customer_id=ticket.customer_id),
            language=ticket.context.language,
            asked_at=ticket.asked_at,
            offered=offered,
            choice=choice if offered else None,
            discussed=next(filter(None, map(cited_order, reversed(ticket.cited))), None),
        )

    @override
    def forbids(self, ticket: TicketState, answer: OrderFound) -> str | None:
        is_foreign = answer.claim and answer.claim.order.customer_id != ticket.customer_id
        return ANOTHER_CUSTOMERS_ORDER if is_foreign else None

    @override
    def record(
        self, ticket: TicketState, answer: OrderFound, agent: str, method: str | None
    ) -> None:
        context = ticket.context
        context.claim, context.question = answer.claim, answer.question
        if answer.claim:
            candidate = _as_candidate(answer.claim)
            context.proposals += (Proposal(agent=agent, candidate=candidate, method=method),)

    @override
    def affects_proof(self, answer: OrderFound, step: Step) -> bool:
        return answer.claim is not None

    @override
    def question(self, ticket: TicketState) -> CustomerQuestion | None:
        """Return "which order?". After `MAX_QUESTIONS` of them, it is a person's to ask."""
        if not (question := ticket.context.question):
            return None
        asked = sum(bool(message.options) for message in ticket.exchange)
        may_send = asked < MAX_QUESTIONS and not ticket.expect
        detail = (
            "It is unclear which order is meant. The draft asks."
            if may_send
            else f"It is unclear which order is meant, after {asked} questions."
        )
        citations = tuple(map(order_citation, question.options))
        return CustomerQuestion(
            Draft(text=question.text, citations=citations, language=question.language),
            question.options,
            Handoff(reason=HandoffReason.UNCLEAR_ORDER, detail=detail),
            may_send,
        )


def _as_candidate(claim: Claim) -> Candidate:
    return Candidate(
        source=Source.ORDER,
        id=order_citation(claim.order.id)[:255],
        title=claim.order.id,
        url=None,
        language=claim.language,
        intents=(),
        confidence=claim.confidence,
        passages=(Passage(heading=None, text=claim.statement),),
    )
