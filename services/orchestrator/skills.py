"""For each skill: what its task needs from the context, and what its answer may write there."""

from deskhand.contracts.facts import Candidate, Embedding, Hit
from deskhand.contracts.payloads import (
    ArticlesFound,
    CheckDraft,
    ClassifyIntent,
    DraftAccepted,
    DraftReply,
    Evidence,
    Failed,
    FindSimilar,
    IntentClassified,
    Payload,
    ReplyDrafted,
    SearchArticles,
    SimilarFound,
    Statement,
)
from deskhand.contracts.permissions import DUTIES
from deskhand.contracts.ticket import Context, Proposal, TicketState
from deskhand.contracts.vocabulary import ErrorCode, Skill, Stage

_WRITES: dict[type[Statement], str] = {
    IntentClassified: "intent",
    ArticlesFound: "articles",
    SimilarFound: "similar",
    ReplyDrafted: "draft",
}
_STAGES: dict[type[Statement], Stage] = {
    IntentClassified: Stage.INTENT_CLASSIFIED,
    ReplyDrafted: Stage.PLAN_GENERATED,
    DraftAccepted: Stage.COMPLIANCE_CHECKED,
}


def task(skill: Skill, ticket: TicketState, attempt: int, embedding: Embedding | None) -> Payload:
    context, inquiry = ticket.context, ticket.inquiry
    match skill:
        case Skill.CLASSIFY_INTENT:
            return ClassifyIntent(attempt=attempt, inquiry=inquiry)
        case Skill.SEARCH_ARTICLES | Skill.FIND_SIMILAR:
            search = SearchArticles if skill is Skill.SEARCH_ARTICLES else FindSimilar
            return search(
                attempt=attempt,
                inquiry=inquiry,
                intent=context.intent,
                language=context.language,
                embedding=embedding,
            )
        case Skill.DRAFT_REPLY:
            evidence, language = winner(context), context.language
            return DraftReply(
                attempt=attempt, inquiry=inquiry, language=language, evidence=evidence
            )
        case Skill.CHECK_DRAFT:
            assert context.draft
            evidence, draft = winner(context), context.draft
            return CheckDraft(attempt=attempt, inquiry=inquiry, evidence=evidence, draft=draft)
    raise NotImplementedError(skill)


def objection(skill: Skill, answer: Payload) -> Failed | None:
    """Why `answer` must not be recorded, if so. Not every sender runs in our shell."""
    duty = DUTIES[skill]
    if (field := _WRITES.get(type(answer))) and field not in duty.writes:
        detail = f"{field}: the {duty.role} of {skill} may not write it"
        return Failed(code=ErrorCode.FORBIDDEN, detail=detail)
    if not isinstance(answer, duty.task.answers):
        detail = f"payload.kind: {answer.kind} does not answer {skill}"
        return Failed(code=ErrorCode.INVALID_MESSAGE, detail=detail)
    return None


def record(ticket: TicketState, agent: str, answer: Payload) -> None:
    context = ticket.context
    ticket.stage = _STAGES.get(type(answer), ticket.stage)
    match answer:
        case IntentClassified():
            context.intent, context.language = answer.intent, answer.language
        case ArticlesFound():
            context.articles = _best(context.articles, answer)
        case SimilarFound():
            context.similar = _best(context.similar, answer)
        case ReplyDrafted():
            context.draft = answer.draft
    if isinstance(answer, Evidence) and answer.candidate:
        context.proposals += (Proposal(agent=agent, candidate=answer.candidate),)


def winner(context: Context) -> Candidate:
    """The evidence that arbitration chose."""
    assert context.arbitration
    won = context.arbitration.scores[0]
    return next(
        proposal.candidate
        for proposal in context.proposals
        if (proposal.agent, proposal.candidate.id) == (won.agent, won.id)
    )


def _best(known: tuple[Hit, ...], found: Evidence) -> tuple[Hit, ...]:
    """A plan may have several steps with one skill: keep the best five of them all."""
    best: dict[str, Hit] = {}
    for hit in sorted((*known, *found.hits), key=lambda hit: -hit.score):
        best.setdefault(hit.id, hit)
    return tuple(best.values())[:5]
