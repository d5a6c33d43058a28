"""A ticket's state. The orchestrator writes it; the other services may read it.

What changes with every event is a dataclass, which is several times cheaper than a model to read,
copy and change. It is validated like one whenever it is read from the store.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from pydantic import AwareDatetime, TypeAdapter, ValidationError, with_config
from pydantic_core import from_json, to_json

from deskhand.contracts.after_sales import Action, Claim, Effect, OrderQuestion
from deskhand.contracts.base import Contract
from deskhand.contracts.conversation import AnswerBasis, Feedback, Message
from deskhand.contracts.conversation_state import ConversationState
from deskhand.contracts.cost import Cost
from deskhand.contracts.documents import Expectation
from deskhand.contracts.enums import (
    PLEASANTRIES,
    Author,
    Cue,
    EffectState,
    HandoffReason,
    Source,
    Stage,
    Status,
)
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.facts import (
    INQUIRY_LIMIT,
    Arbitration,
    Candidate,
    CustomerFact,
    Draft,
    Handoff,
    Hit,
    Intent,
    Rejection,
    Reply,
    SuggestedStep,
)
from deskhand.contracts.ids import ANY_ORDER, derive_id
from deskhand.contracts.payloads import CustomerWrote
from deskhand.contracts.stored_states import from_0_1
from deskhand.contracts.transitions import TRANSITIONS, IllegalTransition, Trigger
from deskhand.contracts.waits import ActionWait, Wait

SUMMARY_LENGTH = 140
_NO_COST = Cost()


class Proposal(Contract):
    """A candidate, with the agent and the method that found it."""

    agent: str
    candidate: Candidate
    method: str | None = None


class Sample(Contract):
    """How a verdict on a draft will count. See `Verdict`."""

    method: str
    drawn: bool


@dataclass(kw_only=True)
class Context:
    """The settled facts of one turn. Each skill's declaration says which fields it writes."""

    language: str | None = None
    intent: Intent | None = None
    articles: tuple[Hit, ...] = ()
    similar: tuple[Hit, ...] = ()
    claim: Claim | None = None
    question: OrderQuestion | None = None
    customer_facts: tuple[CustomerFact, ...] = ()
    plan: str | tuple[SuggestedStep, ...] | None = None
    """The name of the plan that has taken over from the main one, or a model's steps."""
    proposals: tuple[Proposal, ...] = ()
    methods: tuple[tuple[str, str], ...] = ()
    """Each agent whose answer the draft rests on, with its method."""
    answered: dict[str, str] = field(default_factory=dict)
    """By step: the agent whose answer was taken."""
    calls: int = 0
    """Tasks given out, and calls to models."""
    restarts: int = 0
    """How often a rollback has made this turn begin again."""
    by_rules: tuple[str, ...] = ()
    """The steps that fell back on rules."""
    arbitration: Arbitration | None = None
    draft: Draft | None = None
    writer: str | None = None
    """The agent and method that worded the draft. Null for the built-in template's quotation."""
    rejections: tuple[Rejection, ...] = ()
    confirmed: bool = False
    """The customer has said yes to the draft's action."""
    sample: Sample | None = None
    handoff: Handoff | None = None
    reply: Reply | None = None
    findings: tuple[str, ...] = ()
    """What a sampled check held against the reply."""

    @property
    def winner(self) -> Proposal:
        """The evidence that arbitration chose."""
        assert self.arbitration
        won = self.arbitration.scores[0]
        return next(p for p in self.proposals if (p.agent, p.candidate.id) == (won.agent, won.id))

    @property
    def article(self) -> str | None:
        """The chosen evidence's id if it is an article, or `ANY_ORDER` if it is an order."""
        evidence = self.winner.candidate
        return {Source.ARTICLE: evidence.id, Source.ORDER: ANY_ORDER}.get(evidence.source)

    @property
    def article_version(self) -> str | None:
        evidence = self.winner.candidate
        if evidence.source is not Source.ARTICLE:
            return None
        return evidence.version or derive_id(
            evidence.id, evidence.title, evidence.url, *evidence.passages
        )

    @property
    def is_personal(self) -> bool:
        """Whether a reply may tell this customer's own data, and so must not be reused."""
        return bool(self.claim or self.question or self.customer_facts)

    @property
    def quoted_sections(self) -> str | None:
        """A digest of the article's version, and of the sections that the draft quotes."""
        if not (version := self.article_version):
            return None
        evidence = self.winner.candidate
        quoted = (evidence.passages[position] for position in evidence.quoted or (evidence.best,))
        return derive_id(version, *dict.fromkeys(passage.heading for passage in quoted))

    @property
    def quotes_past_ticket(self) -> bool:
        """Whether the draft was written from another customer's ticket."""
        won = self.arbitration.scores[0] if self.draft and self.arbitration else None
        return won is not None and won.source is Source.HISTORY

    @property
    def approvable(self) -> Draft | None:
        """The draft, unless the checks rejected it. Tickets from 0.1.0 keep such a draft."""
        rejected = self.handoff and self.handoff.reason is HandoffReason.DRAFT_REJECTED
        return None if rejected else self.draft

    @property
    def confidence(self) -> float:
        """The chance that a draft from the chosen evidence is right.

        Candidates that agree do not raise it: they come and go with the load, and have no proof.
        """
        return min(self.winner.candidate.confidence, self.claim.confidence if self.claim else 1)


@with_config(extra="forbid")
@dataclass(kw_only=True)
class TicketState(ConversationState):
    """All that is known about a ticket. Each customer message starts a new turn."""

    id: str
    customer_id: str | None
    traceparent: str
    """The parent of later spans, which keeps a ticket's whole life in one trace."""
    updated_at: AwareDatetime
    context: Context
    status: Status = Status.OPEN
    stage: Stage = Stage.RECEIVED
    turn: int = 0
    heard: tuple[str, ...] = ()
    """Ids of the customer messages, decisions and costs that have been dealt with."""
    decided: tuple[str, ...] = ()
    """Ids of the decisions that took effect, and of the restores that began a new review."""
    retractions: int = 0
    """How many drafts were withdrawn because what they quoted had been deleted or changed."""
    answered_intents: tuple[str, ...] = ()
    pending: tuple[Wait, ...] = ()
    done: tuple[str, ...] = ()
    """The steps of the plan that have ended in this turn."""
    deadline: AwareDatetime | None = None
    """When this turn's budget runs out."""
    in_review_since: AwareDatetime | None = None
    """Set from the moment a person is asked until one decides, across turns."""
    effects: tuple[Effect, ...] = ()
    untold: tuple[Effect, ...] = ()
    """Actions that have been made. The next message to the customer says so."""
    earlier_claim: Claim | None = None
    """The last one with an action, of those in earlier turns."""
    basis: AnswerBasis | None = None
    feedback: Feedback | None = None
    verdict_of_customer: bool | None = None
    """On the latest answer: confirmed by feedback or thanks, or said not to have helped. It is
    null while the customer is silent, and so again after each new answer."""
    taken_over_by: str | None = None
    """Who has the ticket in the helpdesk. From then on, nothing is sent."""
    restored_at: AwareDatetime | None = None
    """The last restore of a backup that this ticket has been checked against."""
    cost: Cost = _NO_COST
    expect: Expectation | None = None
    """Set on a trial."""
    case_versions: tuple[str, ...] = ()

    @classmethod
    def initial(cls, envelope: Envelope, wrote: CustomerWrote, traceparent: str) -> Self:
        """Return the ticket as it is before its first message is added."""
        return cls(
            id=envelope.conversation_id,
            subject=wrote.subject,
            customer_id=wrote.customer_id,
            traceparent=traceparent,
            updated_at=envelope.timestamp,
            context=Context(),
            expect=wrote.expect,
            case_versions=wrote.case_versions,
        )

    @staticmethod
    def from_json(text: str) -> TicketState:
        """Read a stored state, of this version or an earlier one."""
        try:
            return _STORED.validate_json(text)
        except ValidationError:
            return _STORED.validate_json(to_json(from_0_1(from_json(text))))

    def to_json(self) -> str:
        return _STORED.dump_json(self).decode()

    def copy(self) -> Self:
        """Return a copy that can be changed without changing this one."""
        copy = type(self)(**vars(self))
        copy.context = Context(**vars(self.context))
        return copy

    def move(self, trigger: Trigger) -> None:
        """Apply a transition, or raise IllegalTransition. Nothing else sets stage or status."""
        sources, stage, status = TRANSITIONS[trigger]
        if self.stage not in sources:
            raise IllegalTransition(f"{trigger} in the stage {self.stage}")
        self.stage, self.status = stage, status

    def add_customer_message(self, envelope: Envelope, wrote: CustomerWrote) -> bool:
        """Add a customer's message, and return whether it needs an answer.

        If it does, a turn begins, and the work that was done without it is dropped.
        """
        aside = self.needs_no_answer(wrote)
        message = Message(
            author=Author.CUSTOMER,
            text=wrote.body,
            cleaned=wrote.cleaned,
            cues=wrote.cues,
            aside=aside,
            at=envelope.timestamp,
        )
        if self.status is Status.CLOSED and not (aside or self.awaits_response):
            self.set_aside()
        self.add(message)
        self.heard += (envelope.msg_id,)
        if aside:
            self.context.reply = None  # or a caller would take it for the reply to this message
            return False
        self.turn += 1
        self.earlier_claim = self.action_claim
        self.move(Trigger.CUSTOMER_WROTE)
        self.context, self.done = Context(), ()
        self.pending = self.pending if self.action_wait else ()
        return True

    def needs_no_answer(self, wrote: CustomerWrote) -> bool:
        """Return whether it is a machine's, a person's to answer, or thanks for the last answer."""
        if self.taken_over_by or Cue.AUTOMATIC in wrote.cues:
            return True
        answers = (
            self.answers if self.stage is Stage.COMPLETED and not self.awaits_response else None
        )
        is_pleasantry = not PLEASANTRIES.isdisjoint(wrote.cues)
        return bool(answers and is_pleasantry and answers[-1].at == wrote.responds_to)

    def waiting_for(self, answer: Envelope) -> Wait | None:
        """Return the wait that `answer` ends, or None if it comes too late."""
        return next((t for t in self.pending if t.id and t.id == answer.in_reply_to), None)

    @property
    def action_wait(self) -> ActionWait | None:
        """The action that is under way. It is then all that the ticket waits for."""
        only = self.pending[0] if self.pending else None
        return only if isinstance(only, ActionWait) else None

    @property
    def round(self) -> int:
        """The review's number. It rises with each customer message, decision and retraction."""
        return self.turn + len(self.decided) + self.retractions

    @property
    def action_claim(self) -> Claim | None:
        """The latest claim for which an action was proposed, in this turn or before."""
        claim = self.context.claim
        return claim if claim and claim.action else self.earlier_claim

    @property
    def open_action(self) -> Action | None:
        """The action that a reviewer may record as made by hand: the last proposed, if not done."""
        draft, claim = self.context.approvable, self.action_claim
        if draft and draft.action:
            return draft.action
        return claim.action if claim and claim.action not in self.done_actions else None

    @property
    def done_actions(self) -> list[Action]:
        return [effect.action for effect in self.effects if effect.state is EffectState.DONE]

    @property
    def action_language(self) -> str | None:
        """The language in which the customer is told what has been done."""
        claim = self.action_claim
        return claim.language if claim else self.context.language

    def has_unknown_outcome(self, action: Action | None) -> bool:
        """Return whether this action, or one that excludes it, was tried and may have been made."""
        unknown = (effect for effect in self.effects if effect.state is EffectState.UNKNOWN)
        return action is not None and any(effect.action.key == action.key for effect in unknown)

    @property
    def inquiry(self) -> str:
        """What agents are asked about: the unanswered messages, each cut to its share.

        A question that an action has settled never comes along as context.
        """
        texts = self.unanswered(in_context=not self.done_actions)
        share = INQUIRY_LIMIT // len(texts) - 1
        return "\n".join(text[:share] for text in texts)

    @property
    def summary(self) -> str:
        return summarise(self.subject, self.messages[0].wording)

    @property
    def due_at(self) -> datetime | None:
        """The earliest deadline among the pending tasks."""
        return min((task.due_at for task in self.pending), default=None)


_STORED = TypeAdapter(TicketState)


def summarise(subject: str | None, body: str) -> str:
    """Return one line that stands for a ticket in a list."""
    line = " ".join((subject or body)[: 4 * SUMMARY_LENGTH].split())
    return line if len(line) <= SUMMARY_LENGTH else line[: SUMMARY_LENGTH - 1] + "…"
