"""The payloads of all the messages between services.

Each payload has one performative. A task (`ask`) names the payloads that answer it; `Failed` can
answer any task.
"""

import operator
from typing import Annotated, ClassVar, Literal, override

from pydantic import AwareDatetime, ConfigDict, Field

from deskhand.contracts.after_sales import Action, Claim, Effect, OrderQuestion
from deskhand.contracts.base import Contract, Name
from deskhand.contracts.conversation import Feedback, Message
from deskhand.contracts.documents import Expectation
from deskhand.contracts.enums import (
    ActionMode,
    Cue,
    ErrorCode,
    Performative,
    Recovery,
    Skill,
    Stage,
    Status,
)
from deskhand.contracts.facts import (
    MAX_FACTS,
    MAX_LOOKUPS,
    Arbitration,
    Candidate,
    CustomerFact,
    Draft,
    Embedding,
    Handoff,
    Hit,
    Inquiry,
    Intent,
    Labels,
    Language,
    Reasons,
    Rejection,
    Reply,
    SuggestedStep,
    Text,
    Title,
    Verdict,
)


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
    @override
    def confidence(self) -> float:
        return self.candidate.confidence if self.candidate else 0.0


# From people, through the gateway or the console


class CustomerWrote(Statement):
    """A ticket's first message, or a later one."""

    performative = Performative.ASK
    kind: Literal["customer_wrote"] = "customer_wrote"

    body: Annotated[str, Field(max_length=300_000)]
    """Empty if the message is only a subject or an attachment."""
    subject: str | None
    customer_id: str | None
    expect: Expectation | None = None
    """Makes the ticket a trial: its draft is scored against this, and goes to nobody."""
    case_versions: Labels = Field(default=(), exclude_if=lambda versions: not versions)
    """In a trial: the versions of articles that its case can vouch for."""
    cleaned: Text | None = None
    """What agents read, if that is not `body`."""
    cues: tuple[Cue, ...] = ()
    responds_to: AwareDatetime | None = Field(default=None, exclude_if=lambda at: at is None)
    """When the reply was sent that `cues` were read against. If another has gone out since, the
    message is neither thanks for that one nor a yes to it."""
    settle: Annotated[float, Field(ge=0)] = 0
    """Seconds to wait for more of the message, before work on it begins."""


class CustomerRated(Statement):
    """A customer's feedback on the latest answer."""

    kind: Literal["customer_rated"] = "customer_rated"

    feedback: Feedback


class PersonTookOver(Statement):
    """Somebody answers this ticket in the helpdesk. Nothing more is sent from here."""

    kind: Literal["person_took_over"] = "person_took_over"

    by: Title


class ReviewerDecided(Statement):
    """A person's decision on a ticket that was handed to them."""

    kind: Literal["reviewer_decided"] = "reviewer_decided"

    round: int
    """The review that the person saw. A decision on an earlier one has no effect."""
    decision: Literal["approve", "edit", "ask", "close"]
    by: Title | None = None
    reply: Reply | None
    """What to send. Null closes the ticket without a reply."""
    minor: bool
    """The edit does not count against the draft."""
    intent: Intent | None
    """A correction, if the person made one."""
    articles: Labels = ()
    """The articles that settle it, if the person named any."""
    act: ActionMode | None = None
    """What to do about the draft's action. The reply is sent only once that is confirmed."""
    seconds: Annotated[float, Field(ge=0)] = 0
    """How long the person worked on it."""


# Intent


class IntentClassified(Statement):
    """What the ticket is about, and its language."""

    kind: Literal["intent_classified"] = "intent_classified"

    intent: Intent
    language: Language | None
    embedding: Embedding | None = None

    @property
    @override
    def confidence(self) -> float:
        return self.intent.confidence


class ClassifyIntent(Task):
    """Asks what a ticket is about."""

    answers = (IntentClassified,)
    kind: Literal["classify_intent"] = "classify_intent"

    inquiry: Inquiry


class IntentProposed(Statement):
    """An agent that does not write the intent suggests another. The orchestrator decides."""

    performative = Performative.PROPOSE
    kind: Literal["intent_proposed"] = "intent_proposed"

    intent: Intent


# Planning


class PlanSuggested(Statement):
    performative = Performative.PROPOSE
    kind: Literal["plan_suggested"] = "plan_suggested"

    steps: Annotated[tuple[SuggestedStep, ...], Field(min_length=1, max_length=20)]


class SuggestPlan(Task):
    """Asks for a plan where none is configured. The main plan's lookups and checks are added."""

    answers = (PlanSuggested,)
    kind: Literal["suggest_plan"] = "suggest_plan"

    inquiry: Inquiry
    intent: Intent | None
    skills: tuple[Skill, ...]
    """Those that a live agent has. A plan uses each once at most, and ends with `draft_reply`."""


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
    """Asks for the article that answers the inquiry."""

    answers = (ArticlesFound,)
    kind: Literal["search_articles"] = "search_articles"


class SimilarFound(Evidence):
    kind: Literal["similar_found"] = "similar_found"


class FindSimilar(Search):
    """Asks for a past ticket whose resolution fits the inquiry."""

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


# Orders


class OrderFound(Statement):
    """A claim about an order, or a question about which is meant.

    Both are null if the customer has no orders, or asks nothing about one.
    """

    performative = Performative.PROPOSE
    kind: Literal["order_found"] = "order_found"

    claim: Claim | None = None
    question: OrderQuestion | None = None

    @property
    @override
    def confidence(self) -> float | None:
        return self.claim.confidence if self.claim else None


class FindOrder(Task):
    """Asks which of their orders the customer means, and what the policy grants."""

    answers = (OrderFound,)
    kind: Literal["find_order"] = "find_order"

    inquiry: Inquiry
    language: Language | None
    asked_at: AwareDatetime
    """Windows are counted up to when the customer asked, however long the answer takes."""
    offered: Labels = ()
    """The orders that the customer was asked to choose from."""
    choice: Text | None = None
    """What the customer wrote in answer to that."""
    discussed: Title | None = None
    """The order that an earlier answer in this conversation was about."""


# Lookup skills, which users add


class FactsFound(Statement):
    """What a lookup skill knows about the customer, which may be nothing."""

    kind: Literal["facts_found"] = "facts_found"

    facts: Annotated[tuple[CustomerFact, ...], Field(max_length=MAX_FACTS)] = ()


class FindFacts(Task):
    """The task of every lookup skill, as it travels. The agent gets it as its own task class."""

    answers = (FactsFound,)
    kind: Literal["find_facts"] = "find_facts"

    skill: Name
    inquiry: Inquiry
    intent: Intent | None
    language: Language | None


_CustomerFacts = Annotated[
    tuple[CustomerFact, ...], Field(max_length=MAX_FACTS * MAX_LOOKUPS, exclude_if=operator.not_)
]


# Reply


class ReplyDrafted(Statement):
    performative = Performative.PROPOSE
    kind: Literal["reply_drafted"] = "reply_drafted"

    draft: Draft
    quotation_digest: str | None = None
    """For the built-in template only: the digest of its text, which any rewording invalidates."""


class DraftReply(Task):
    """Asks for a draft. It has only the winning evidence, so the writer sees no contradiction."""

    answers = (ReplyDrafted,)
    kind: Literal["draft_reply"] = "draft_reply"

    inquiry: Inquiry
    language: Language | None
    evidence: Candidate
    claim: Claim | None = None
    """Its statement belongs in the reply, and its action in the draft. If no article adds to it,
    `evidence` is that same statement, with the source `order`."""
    customer_facts: _CustomerFacts = ()
    """What lookup skills found. The reply may tell these beside the evidence."""
    rejections: tuple[Rejection, ...] = ()
    """The earlier drafts of this turn, oldest first."""


# Checks


class DraftAccepted(Statement):
    performative = Performative.ACCEPT
    kind: Literal["draft_accepted"] = "draft_accepted"


class DraftRejected(Statement):
    performative = Performative.REJECT
    kind: Literal["draft_rejected"] = "draft_rejected"

    reasons: Reasons


class CheckDraft(Task):
    """Asks whether a draft may be sent. A check can reject it, and can never rewrite it."""

    answers = (DraftAccepted, DraftRejected)
    kind: Literal["check_draft"] = "check_draft"

    inquiry: Inquiry
    evidence: Candidate
    claim: Claim | None = None
    customer_facts: _CustomerFacts = ()
    """They count as evidence too."""
    draft: Draft


# Effects


class ActionSettled(Statement):
    """The outcome of an action."""

    kind: Literal["action_settled"] = "action_settled"

    effect: Effect


class PerformAction(Task):
    """Asks the effects service for an action.

    It is never begun after its deadline. Asking again finds out what came of it.
    """

    answers = (ActionSettled,)
    kind: Literal["perform_action"] = "perform_action"

    action: Action
    asked_at: AwareDatetime
    approved_at: AwareDatetime | None
    """When a person approved it."""
    confirmed: bool = False
    """The customer has said yes to its terms. It is never begun with neither."""
    mandate: ActionMode = ActionMode.PERFORM


# Review


class ReviewQueued(Statement):
    """The ticket is in front of people. Their decision follows as `ReviewerDecided`."""

    performative = Performative.ACCEPT
    kind: Literal["review_queued"] = "review_queued"


class ReviewTicket(Task):
    """Asks the review service to put a ticket before people."""

    answers = (ReviewQueued,)
    perishable = False
    kind: Literal["review_ticket"] = "review_ticket"

    round: int
    summary: Text
    intent: Title | None = None
    handoff: Handoff
    waiting_since: AwareDatetime


class ReviewFinding(Task):
    """A sampled check found fault with a reply that has been sent."""

    answers = (ReviewQueued,)
    perishable = False
    kind: Literal["review_finding"] = "review_finding"

    summary: Text
    reasons: Reasons


class ReviewEnded(Statement):
    """A person has decided, or has taken the ticket over."""

    kind: Literal["review_ended"] = "review_ended"

    round: int


# From the orchestrator


class Arbitrated(Statement):
    """The choice between candidates. It is addressed to the orchestrator, for the trail."""

    performative = Performative.ACCEPT
    kind: Literal["arbitrated"] = "arbitrated"

    arbitration: Arbitration

    @property
    @override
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
    remedy: Recovery


class DraftScored(Statement):
    """A verdict on a draft, for the trail and for the record that earns autonomy and trust."""

    kind: Literal["draft_scored"] = "draft_scored"

    sample: str
    """Of verdicts with the same sample, only the first counts."""
    verdict: Verdict


class ConversationCompacted(Statement):
    """Messages that have left the ticket's state. For the trail, which keeps them whole."""

    kind: Literal["conversation_compacted"] = "conversation_compacted"

    messages: tuple[Message, ...]


class TicketRested(Statement):
    """Broadcast when a ticket comes to rest."""

    kind: Literal["ticket_rested"] = "ticket_rested"

    stage: Stage
    status: Status
    handoff: Handoff | None


class TicketNoted(Statement):
    """Broadcast when a ticket takes note of something that needs no work: feedback, or thanks."""

    kind: Literal["ticket_noted"] = "ticket_noted"


# From anyone


class Failed(Statement):
    """A task was declined, or could not be done."""

    performative = Performative.REJECT
    kind: Literal["failed"] = "failed"

    code: ErrorCode
    detail: Text


Payload = Annotated[
    CustomerWrote
    | CustomerRated
    | PersonTookOver
    | ReviewerDecided
    | ClassifyIntent
    | IntentClassified
    | IntentProposed
    | SuggestPlan
    | PlanSuggested
    | SearchArticles
    | ArticlesFound
    | FindSimilar
    | SimilarFound
    | RecallCustomer
    | CustomerRecalled
    | FindOrder
    | OrderFound
    | FindFacts
    | FactsFound
    | DraftReply
    | ReplyDrafted
    | CheckDraft
    | DraftAccepted
    | DraftRejected
    | PerformAction
    | ActionSettled
    | ReviewTicket
    | ReviewFinding
    | ReviewQueued
    | ReviewEnded
    | Arbitrated
    | ProposalAccepted
    | ProposalRejected
    | StepRemedied
    | DraftScored
    | ConversationCompacted
    | TicketRested
    | TicketNoted
    | Failed,
    Field(discriminator="kind"),
]
