"""For each skill: what its task needs from the context, and what its answer may write there."""

from deskhand.contracts.facts import Candidate, Embedding, Hit
from deskhand.contracts.payloads import (
    ArticlesFound,
    ClassifyIntent,
    DraftReply,
    Evidence,
    FindSimilar,
    IntentClassified,
    Payload,
    ReplyDrafted,
    SearchArticles,
    SimilarFound,
    Task,
)
from deskhand.contracts.ticket import Context, Proposal, TicketState
from deskhand.contracts.vocabulary import Skill, Stage

TASKS: dict[Skill, type[Task]] = {
    Skill.CLASSIFY_INTENT: ClassifyIntent,
    Skill.SEARCH_ARTICLES: SearchArticles,
    Skill.FIND_SIMILAR: FindSimilar,
    Skill.DRAFT_REPLY: DraftReply,
}


def task(
    skill: Skill, ticket: TicketState, *, attempt: int, embedding: Embedding | None
) -> Payload:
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
            return DraftReply(
                attempt=attempt,
                inquiry=inquiry,
                language=context.language,
                evidence=winner(context),
            )


def record(ticket: TicketState, agent: str, answer: Payload) -> None:
    context = ticket.context
    match answer:
        case IntentClassified():
            context.intent, context.language = answer.intent, answer.language
            ticket.stage = Stage.INTENT_CLASSIFIED
        case ArticlesFound():
            context.articles = _best(context.articles, answer)
        case SimilarFound():
            context.similar = _best(context.similar, answer)
        case ReplyDrafted():
            context.draft = answer.draft
            ticket.stage = Stage.PLAN_GENERATED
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
