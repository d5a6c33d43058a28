"""Finds a skill's declaration by name, and checks an answer against it."""

from typing import Any

from deskhand.contracts.enums import ErrorCode
from deskhand.contracts.payloads import Failed, Payload
from deskhand.contracts.ticket import TicketState
from deskhand.features.skills.declaration import CustomerQuestion, SkillDeclaration
from deskhand.features.skills.intent import ClassifyIntentSkill
from deskhand.features.skills.lookup import LookupSkill
from deskhand.features.skills.orders import FindOrderSkill
from deskhand.features.skills.planning import SuggestPlanSkill
from deskhand.features.skills.reply import CheckDraftSkill, DraftReplySkill
from deskhand.features.skills.search import FindSimilarSkill, SearchArticlesSkill

BUILT_IN_SKILLS: tuple[SkillDeclaration[Any], ...] = (
    ClassifyIntentSkill(),
    SuggestPlanSkill(),
    SearchArticlesSkill(),
    FindSimilarSkill(),
    FindOrderSkill(),
    DraftReplySkill(),
    CheckDraftSkill(),
)

_BY_NAME = {skill.name: skill for skill in BUILT_IN_SKILLS}
_FIELD_WRITTEN_BY = {
    answer: skill.writes[0]
    for skill in (*BUILT_IN_SKILLS, LookupSkill(""))
    for answer in skill.task.answers
    if skill.writes
}


def skill_named(name: str) -> SkillDeclaration[Any]:
    """Return the built-in skill of that name, or else the user's lookup skill."""
    return _BY_NAME.get(name) or LookupSkill(name)


def check_answer(
    skill: SkillDeclaration[Any], ticket: TicketState, answer: Payload
) -> Failed | None:
    """Return why `answer` must not be recorded, if so. Not every sender runs in our shell."""
    if isinstance(answer, skill.task.answers):
        detail = skill.forbids(ticket, answer)
        return Failed(code=ErrorCode.FORBIDDEN, detail=detail) if detail else None
    if field := _FIELD_WRITTEN_BY.get(type(answer)):
        detail = f"{field}: the {skill.role} of {skill.name} may not write it"
        return Failed(code=ErrorCode.FORBIDDEN, detail=detail)
    detail = f"payload.kind: {answer.kind} does not answer {skill.name}"
    return Failed(code=ErrorCode.INVALID_MESSAGE, detail=detail)


def question_for_customer(ticket: TicketState) -> CustomerQuestion | None:
    """Return the first question that a skill's answer needs to ask the customer."""
    return next(filter(None, (skill.question(ticket) for skill in BUILT_IN_SKILLS)), None)
