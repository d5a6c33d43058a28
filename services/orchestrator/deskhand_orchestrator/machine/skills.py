"""For each skill: what its task needs from the context, and what its answer may write there."""

from collections.abc import Iterable

from deskhand.contracts.after_sales import Claim
from deskhand.contracts.enums import ErrorCode, Skill, Source
from deskhand.contracts.facts import (
    INQUIRY_LIMIT,
    Candidate,
    Draft,
    Embedding,
    Hit,
    Inquiry,
    Passage,
)
from deskhand.contracts.ids import cited_order, derive_id, order_citation
from deskhand.contracts.payloads import (
    ArticlesFound,
    CheckDraft,
    ClassifyIntent,
    DraftAccepted,
    DraftReply,
    Evidence,
    Failed,
    FindOrder,
    FindSimilar,
    IntentClassified,
    OrderFound,
    Payload,
    ReplyDrafted,
    SearchArticles,
    SimilarFound,
    Statement,
    SuggestPlan,
)
from deskhand.contracts.permissions import DUTIES
from deskhand.contracts.ticket import Proposal, TicketState
from deskhand.contracts.transitions import Trigger

_WRITES: dict[type[Statement], str] = {
    IntentClassified: "intent",
    ArticlesFound: "articles",
    SimilarFound: "similar",
    OrderFound: "claim",
    ReplyDrafted: "draft",
}
_TRIGGERS: dict[type[Statement], Trigger] = {
    IntentClassified: Trigger.INTENT_FOUND,
    ReplyDrafted: Trigger.DRAFT_WRITTEN,
    DraftAccepted: Trigger.DRAFT_ACCEPTED,
}
_LOOKUPS = (Skill.SEARCH_ARTICLES, Skill.FIND_SIMILAR, Skill.FIND_ORDER)
"""Only these are told who the customer is."""


def task(
    skill: Skill,
    ticket: TicketState,
    attempt: int,
    embedding: Embedding | None,
    staffed: Iterable[Skill],
) -> Payload:
    """`staffed` are the skills that a suggested plan may use."""
    context = ticket.context
    customer_id = ticket.customer_id if skill in _LOOKUPS else None
    inquiry = Inquiry(text=ticket.inquiry, customer_id=customer_id)
    match skill:
        case Skill.CLASSIFY_INTENT:
            return ClassifyIntent(attempt=attempt, inquiry=inquiry)
        case Skill.SUGGEST_PLAN:
            return SuggestPlan(
                attempt=attempt, inquiry=inquiry, intent=context.intent, skills=tuple(staffed)
            )
        case Skill.SEARCH_ARTICLES | Skill.FIND_SIMILAR:
            search = SearchArticles if skill is Skill.SEARCH_ARTICLES else FindSimilar
            return search(
                attempt=attempt,
                inquiry=inquiry,
                intent=context.intent,
                language=context.language,
                embedding=embedding,
            )
        case Skill.FIND_ORDER:
            offered = next((m.options for m in reversed(ticket.exchange) if m.options), ())
            choice = "\n".join(message.wording for message in ticket.latest)[:INQUIRY_LIMIT]
            return FindOrder(
                attempt=attempt,
                inquiry=inquiry,
                language=context.language,
                asked_at=ticket.asked_at,
                offered=offered,
                choice=choice if offered else None,
                discussed=next(filter(None, map(cited_order, reversed(ticket.cited))), None),
            )
        case Skill.DRAFT_REPLY:
            return DraftReply(
                attempt=attempt,
                inquiry=inquiry,
                language=context.language,
                evidence=context.winner.candidate,
                claim=context.claim,
                rejections=context.rejections,
            )
        case Skill.CHECK_DRAFT:
            assert context.draft
            return check(ticket, context.draft, attempt=attempt)


def check(ticket: TicketState, draft: Draft, *, attempt: int) -> CheckDraft:
    return CheckDraft(
        attempt=attempt,
        inquiry=Inquiry(text=ticket.inquiry, customer_id=None),
        evidence=ticket.context.winner.candidate,
        claim=ticket.context.claim,
        draft=draft,
    )


def objection(skill: Skill, ticket: TicketState, answer: Payload) -> Failed | None:
    """Why `answer` must not be recorded, if so. Not every sender runs in our shell."""
    duty = DUTIES[skill]
    if (field := _WRITES.get(type(answer))) and field not in duty.writes:
        detail = f"{field}: the {duty.role} of {skill} may not write it"
        return Failed(code=ErrorCode.FORBIDDEN, detail=detail)
    if not isinstance(answer, duty.task.answers):
        detail = f"payload.kind: {answer.kind} does not answer {skill}"
        return Failed(code=ErrorCode.INVALID_MESSAGE, detail=detail)
    claim = answer.claim if isinstance(answer, OrderFound) else None
    action = answer.draft.action if isinstance(answer, ReplyDrafted) else None
    if any(
        about and about.customer_id != ticket.customer_id
        for about in (claim and claim.order, action)
    ):
        return Failed(code=ErrorCode.FORBIDDEN, detail="the order is another customer's")
    return None


def record(ticket: TicketState, agent: str, method: str | None, answer: Payload) -> None:
    context = ticket.context
    if trigger := _TRIGGERS.get(type(answer)):
        ticket.move(trigger)
    candidate = answer.candidate if isinstance(answer, Evidence) else None
    match answer:
        case IntentClassified():
            context.intent, context.language = answer.intent, answer.language
        case ArticlesFound():
            context.articles = _best(context.articles, answer)
        case SimilarFound():
            context.similar = _best(context.similar, answer)
        case ReplyDrafted():
            context.draft = answer.draft
            quoted = answer.quotation_digest == derive_id(answer.draft.text)
            context.writer = None if quoted else f"{agent} {method}"
        case OrderFound():
            context.claim, context.question = answer.claim, answer.question
            candidate = _as_candidate(answer.claim) if answer.claim else None
    if candidate:
        context.proposals += (Proposal(agent=agent, candidate=candidate, method=method),)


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


def _best(known: tuple[Hit, ...], found: Evidence) -> tuple[Hit, ...]:
    """A plan may have several steps with one skill: keep the best five of them all."""
    best: dict[str, Hit] = {}
    for hit in sorted((*known, *found.hits), key=lambda hit: -hit.score):
        best.setdefault(hit.id, hit)
    return tuple(best.values())[:5]
