"""Everything that one service can say to another.

Each payload has one performative. A task (`ask`) names the payloads that answer it; `Failed` can
answer any task.
"""

from typing import Annotated, ClassVar, Literal

from pydantic import AwareDatetime, ConfigDict, Field

from deskhand.contracts.facts import (
    Arbitration,
    Candidate,
    Draft,
    Embedding,
    Handoff,
    Hit,
    Inquiry,
    Intent,
    Language,
    LongText,
    Reply,
    Text,
)
from deskhand.contracts.model import Contract
from deskhand.contracts.vocabulary import ErrorCode, Performative, Remedy, Stage, Status


class Statement(Contract):
    """The base of all payloads. One is validated again when it is put in an envelope."""

    model_config = ConfigDict(revalidate_instances="always")
    performative: ClassVar[Performative] = Performative.INFORM

    @property
    def confidence(self) -> float | None:
        """How sure the sender is, where that has a meaning."""
        return None


class Task(Statement):
    """Work for an agent."""

    performative = Performative.ASK
    answers: ClassVar[tuple[type[Statement], ...]]
    perishable: ClassVar[bool] = True
    """Whether it is pointless once it has waited too long."""

    attempt: Annotated[int, Field(ge=1)] = 1


class Evidence(Statement):
    """What a search found. Only the orchestrator decides whether it is used."""

    performative = Performative.PROPOSE

    hits: Annotated[tuple[Hit, ...], Field(max_length=5)]
    candidate: Candidate | None
    """Null when no hit is good enough to cite."""

    @property
    def confidence(self) -> float:
        return self.candidate.confidence if self.candidate else 0.0


# From people, through the gateway or the console


class CustomerWrote(Statement):
    """A ticket's first message, or a later one."""

    performative = Performative.ASK
    kind: Literal["customer_wrote"] = "customer_wrote"

    body: LongText
    subject: str | None
    customer_id: str | None


class ReviewerDecided(Statement):
    """A person's decision on a ticket that was handed to them."""

    kind: Literal["reviewer_decided"] = "reviewer_decided"

    turn: int
    """The turn that the person saw. A decision on an earlier one has no effect."""
    decision: Literal["approve", "edit", "close"]
    reply: Reply | None
    """What to send. Null closes the ticket without a reply."""
    minor: bool
    """The edit does not count against the draft."""
    intent: Intent | None
    """A correction, if the person made one."""


# Intent


class IntentClassified(Statement):
    kind: Literal["intent_classified"] = "intent_classified"

    intent: Intent
    language: Language | None
    embedding: Embedding | None = None

    @property
    def confidence(self) -> float:
        return self.intent.confidence


class ClassifyIntent(Task):
    answers = (IntentClassified,)
    kind: Literal["classify_intent"] = "classify_intent"

    inquiry: Inquiry


class IntentProposed(Statement):
    """An agent that does not write the intent suggests another. The orchestrator decides."""

    performative = Performative.PROPOSE
    kind: Literal["intent_proposed"] = "intent_proposed"

    intent: Intent


# Knowledge and history


class Search(Task):
    """The base of the tasks that look for evidence."""

    inquiry: Inquiry
    intent: Intent | None
    language: Language | None
    embedding: Embedding | None = None


class ArticlesFound(Evidence):
    kind: Literal["articles_found"] = "articles_found"


class SearchArticles(Search):
    answers = (ArticlesFound,)
    kind: Literal["search_articles"] = "search_articles"


class SimilarFound(Evidence):
    kind: Literal["similar_found"] = "similar_found"


class FindSimilar(Search):
    answers = (SimilarFound,)
    kind: Literal["find_similar"] = "find_similar"


class EarlierTicket(Contract):
    id: Text
    text: Text


class CustomerRecalled(Statement):
    kind: Literal["customer_recalled"] = "customer_recalled"

    tickets: Annotated[tuple[EarlierTicket, ...], Field(max_length=20)]
    """The latest first."""


class RecallCustomer(Task):
    """Knowledge asks history what this customer wrote about before."""

    answers = (CustomerRecalled,)
    kind: Literal["recall_customer"] = "recall_customer"

    customer_id: Text


# Reply


class ReplyDrafted(Statement):
    performative = Performative.PROPOSE
    kind: Literal["reply_drafted"] = "reply_drafted"

    draft: Draft


class DraftReply(Task):
    """Carries the winning evidence only, so the writer never sees a contradiction."""

    answers = (ReplyDrafted,)
    kind: Literal["draft_reply"] = "draft_reply"

    inquiry: Inquiry
    language: Language | None
    evidence: Candidate


# Checks


class DraftAccepted(Statement):
    performative = Performative.ACCEPT
    kind: Literal["draft_accepted"] = "draft_accepted"


class DraftRejected(Statement):
    performative = Performative.REJECT
    kind: Literal["draft_rejected"] = "draft_rejected"

    reason: Text


class CheckDraft(Task):
    """Neither answer can carry text for the customer: a reviewer rejects, and never rewrites."""

    answers = (DraftAccepted, DraftRejected)
    kind: Literal["check_draft"] = "check_draft"

    inquiry: Inquiry
    evidence: Candidate
    draft: Draft


# Review


class ReviewQueued(Statement):
    """The ticket is in front of people. Their decision follows as `ReviewerDecided`."""

    performative = Performative.ACCEPT
    kind: Literal["review_queued"] = "review_queued"


class ReviewTicket(Task):
    answers = (ReviewQueued,)
    perishable = False
    kind: Literal["review_ticket"] = "review_ticket"

    turn: int
    summary: Text
    handoff: Handoff
    waiting_since: AwareDatetime


class ReviewEnded(Statement):
    """The ticket needs no person for this turn any more."""

    kind: Literal["review_ended"] = "review_ended"

    turn: int


# From the orchestrator


class Arbitrated(Statement):
    """The choice between candidates. It is addressed to the orchestrator, for the trail."""

    performative = Performative.ACCEPT
    kind: Literal["arbitrated"] = "arbitrated"

    arbitration: Arbitration

    @property
    def confidence(self) -> float:
        return self.arbitration.scores[0].confidence


class ProposalAccepted(Statement):
    performative = Performative.ACCEPT
    kind: Literal["proposal_accepted"] = "proposal_accepted"


class ProposalRejected(Statement):
    performative = Performative.REJECT
    kind: Literal["proposal_rejected"] = "proposal_rejected"

    reason: Text


class StepRemedied(Statement):
    """A step had no answer, and what was done about it. For the trail, like `Arbitrated`."""

    kind: Literal["step_remedied"] = "step_remedied"

    step: str
    agent: str | None
    cause: ErrorCode
    remedy: Remedy


class TicketRested(Statement):
    """Broadcast when a ticket comes to rest."""

    kind: Literal["ticket_rested"] = "ticket_rested"

    stage: Stage
    status: Status
    handoff: Handoff | None


# From anyone


class Failed(Statement):
    """A task was declined, or could not be done."""

    performative = Performative.REJECT
    kind: Literal["failed"] = "failed"

    code: ErrorCode
    detail: Text


Payload = Annotated[
    CustomerWrote
    | ReviewerDecided
    | ClassifyIntent
    | IntentClassified
    | IntentProposed
    | SearchArticles
    | ArticlesFound
    | FindSimilar
    | SimilarFound
    | RecallCustomer
    | CustomerRecalled
    | DraftReply
    | ReplyDrafted
    | CheckDraft
    | DraftAccepted
    | DraftRejected
    | ReviewTicket
    | ReviewQueued
    | ReviewEnded
    | Arbitrated
    | ProposalAccepted
    | ProposalRejected
    | StepRemedied
    | TicketRested
    | Failed,
    Field(discriminator="kind"),
]
