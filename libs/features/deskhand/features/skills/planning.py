"""The skill that suggests a plan. It writes nothing: the orchestrator accepts or rejects it."""

from typing import override

from deskhand.contracts.enums import Skill
from deskhand.contracts.facts import Inquiry
from deskhand.contracts.payloads import PlanSuggested, SuggestPlan
from deskhand.contracts.ticket import TicketState
from deskhand.features.skills.declaration import SkillDeclaration, TaskInputs


class SuggestPlanSkill(SkillDeclaration[PlanSuggested]):
    name = Skill.SUGGEST_PLAN
    task = SuggestPlan

    @override
    def build_task(self, ticket: TicketState, inputs: TaskInputs) -> SuggestPlan:
        return SuggestPlan(
            attempt=inputs.attempt,
            inquiry=Inquiry(text=ticket.inquiry, customer_id=None),
            intent=ticket.context.intent,
            skills=tuple(inputs.live_skills),
        )
