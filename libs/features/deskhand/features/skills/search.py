"""The skills that search the articles and the past tickets."""

from typing import ClassVar, override

from deskhand.contracts.enums import Skill
from deskhand.contracts.facts import Hit, Inquiry
from deskhand.contracts.payloads import Evidence, FindSimilar, SearchArticles
from deskhand.contracts.ticket import Proposal, TicketState
from deskhand.features.skills.declaration import SkillDeclaration, TaskInputs

HITS_KEPT = 5


class _SearchSkill(SkillDeclaration[Evidence]):
    task: ClassVar[type[SearchArticles | FindSimilar]]

    @override
    def build_task(self, ticket: TicketState, inputs: TaskInputs) -> SearchArticles | FindSimilar:
        return self.task(
            attempt=inputs.attempt,
            inquiry=Inquiry(text=ticket.inquiry, customer_id=ticket.customer_id),
            intent=ticket.context.intent,
            language=ticket.context.language,
            embedding=inputs.embedding,
        )

    @override
    def record(self, ticket: TicketState, answer: Evidence, agent: str, method: str | None) -> None:
        """Keep the best hits of all the steps with this skill, and propose the candidate."""
        context, [field] = ticket.context, self.writes
        best: dict[str, Hit] = {}
        for hit in sorted((*getattr(context, field), *answer.hits), key=lambda hit: -hit.score):
            best.setdefault(hit.id, hit)
        setattr(context, field, tuple(best.values())[:HITS_KEPT])
        if answer.candidate:
            context.proposals += (Proposal(agent=agent, candidate=answer.candidate, method=method),)


class SearchArticlesSkill(_SearchSkill):
    name = Skill.SEARCH_ARTICLES
    task = SearchArticles
    writes = ("articles",)
    purpose = "Finds the help article that answers a question."


class FindSimilarSkill(_SearchSkill):
    name = Skill.FIND_SIMILAR
    task = FindSimilar
    writes = ("similar",)
    purpose = "Finds how a similar ticket was resolved before."
