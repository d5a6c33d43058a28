"""The skills that users add. Each finds facts about the ticket's customer.

They differ only in name here, so the orchestrator needs none of the user's code.
"""

from operator import attrgetter
from typing import override

from deskhand.contracts.facts import Inquiry
from deskhand.contracts.payloads import FactsFound, FindFacts
from deskhand.contracts.ticket import TicketState
from deskhand.features.skills.declaration import SkillDeclaration, TaskInputs
from deskhand.infra.settings import Step


class LookupSkill(SkillDeclaration[FactsFound]):
    """The declaration of any skill that a user adds. It writes facts about the customer."""

    task = FindFacts
    writes = ("customer_facts",)

    def __init__(self, name: str) -> None:
        self.name = name

    @override
    def build_task(self, ticket: TicketState, inputs: TaskInputs) -> FindFacts:
        return FindFacts(
            attempt=inputs.attempt,
            skill=self.name,
            inquiry=Inquiry(text=ticket.inquiry, customer_id=ticket.customer_id),
            intent=ticket.context.intent,
            language=ticket.context.language,
        )

    @override
    def forbids(self, ticket: TicketState, answer: FactsFound) -> str | None:
        others = {fact.skill for fact in answer.facts} - {self.name}
        return f"facts: {self.name} may not write those of {min(others)}" if others else None

    @override
    def record(
        self, ticket: TicketState, answer: FactsFound, agent: str, method: str | None
    ) -> None:
        """Replace this skill's facts. Their order does not depend on which skill answers first."""
        others = (fact for fact in ticket.context.customer_facts if fact.skill != self.name)
        facts = sorted((*others, *answer.facts), key=attrgetter("skill"))
        ticket.context.customer_facts = tuple(facts)

    @override
    def affects_proof(self, answer: FactsFound, step: Step) -> bool:
        return bool(answer.facts)
