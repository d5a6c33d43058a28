"""The things that agents find out about a ticket, and pass to one another."""

from typing import Annotated, Self, override

from pydantic import AwareDatetime, BeforeValidator, Field, StringConstraints, model_validator

from deskhand.contracts.after_sales import Action
from deskhand.contracts.base import Confidence, Contract, Name
from deskhand.contracts.conversation import AnswerPosition
from deskhand.contracts.enums import HandoffReason, Skill, Source
from deskhand.contracts.text import clean

INQUIRY_LIMIT = 8_000
TEXT_LIMIT = 10_000
MAX_PASSAGES = 20
MAX_FACTS = 20
"""From one lookup skill."""
MAX_LOOKUPS = 10
"""In one plan."""
MAX_LABEL_LENGTH = 100

Language = Annotated[str, Field(pattern=r"^[a-z]{2,3}$", description="An ISO 639 code.")]
# Bounded, so that a valid envelope always fits in a Kafka record.
Text = Annotated[str, Field(min_length=1, max_length=TEXT_LIMIT)]
LongText = Annotated[str, Field(min_length=1, max_length=300_000)]
Title = Annotated[str, Field(max_length=2_000)]
Reference = Annotated[str, Field(min_length=1, max_length=255)]
Labels = Annotated[tuple[Title, ...], Field(max_length=100)]


class Inquiry(Contract):
    """What the customer wants answered now."""

    text: Annotated[str, Field(min_length=1, max_length=INQUIRY_LIMIT)]
    customer_id: str | None
    """Null also in a task that has no need of it."""


class Embedding(Contract):
    """The inquiry's vector, passed on so that it is computed once. It is never stored."""

    model: str
    """Identifies the weights. An agent with other weights embeds the text itself."""
    vector: Annotated[bytes, Field(max_length=65_536)]
    """Little-endian float16."""


class Intent(Contract):
    """What a ticket is about."""

    label: Title | None
    """Null: none of the known intents."""
    confidence: Confidence
    """Zero, with a null label, when there is nothing to judge by."""


class Hit(Contract):
    """An article or a past ticket that a search found."""

    id: Reference
    score: Confidence
    title: Title


class Passage(Contract):
    """A part of an article that can be read on its own, or a past ticket's resolution."""

    heading: Title | None
    text: Text


class Candidate(Contract):
    """Evidence that a reply could be written from."""

    source: Source
    id: Reference
    title: Title
    url: Title | None
    language: Language
    intents: Labels
    confidence: Confidence
    passages: Annotated[tuple[Passage, ...], Field(min_length=1, max_length=MAX_PASSAGES)]
    """In reading order."""
    best: Annotated[int, Field(ge=0)] = 0
    """The position of the passage that matches. The others are its surroundings."""
    quoted: Annotated[tuple[Annotated[int, Field(ge=0)], ...], Field(max_length=MAX_PASSAGES)] = ()
    """The positions of the passages that a reply must have, which are then all plain text.
    If empty, an article's passages are Markdown, and the writer chooses among them."""
    version: Reference | None = None
    """Changes whenever the document's text does, and is its `version` if Deskhand stores it.
    Null: the passages are all that is known of it."""

    @model_validator(mode="after")
    def _best_is_a_passage(self) -> Self:
        if self.best >= len(self.passages):
            raise ValueError("best: there is no such passage")
        if any(position >= len(self.passages) for position in self.quoted):
            raise ValueError("quoted: there is no such passage")
        return self


_FactLabel = Annotated[
    str, StringConstraints(min_length=1, max_length=MAX_LABEL_LENGTH), BeforeValidator(clean)
]


class CustomerFact(Contract):
    """Something that a lookup skill found out about one customer. It is never learnt from."""

    skill: Name
    """The only skill that writes it."""
    name: _FactLabel
    label: _FactLabel
    """The name as people read it."""
    value: Annotated[str, StringConstraints(min_length=1, max_length=500), BeforeValidator(clean)]

    @override
    def __str__(self) -> str:
        return f"{self.label}: {self.value}"


class Score(Contract):
    """One candidate's standing in arbitration."""

    agent: str
    source: Source
    id: Reference
    confidence: Confidence
    """The agent's own, raised by the candidates that agree."""
    priority: Confidence
    trust: Confidence
    score: Confidence
    agrees_with_winner: bool


class Arbitration(Contract):
    """Which candidate won, and why."""

    scores: Annotated[tuple[Score, ...], Field(min_length=1)]
    """The winner first."""
    close_conflict: bool
    reason: Text


class Draft(Contract):
    """A reply that has not been sent."""

    text: LongText
    citations: Annotated[Labels, Field(min_length=1)]
    language: Language | None
    """Null when the text mixes languages."""
    action: Action | None = None
    """It is made before the text is sent, and a sentence that says so is added to the text."""


Reasons = Annotated[tuple[Text, ...], Field(min_length=1, max_length=20)]


class Rejection(Contract):
    """A draft that a check turned down."""

    text: LongText
    reasons: Reasons


class SuggestedStep(Contract):
    """A step of a plan that a language model suggests."""

    skill: Skill
    needs: Annotated[tuple[Skill, ...], Field(max_length=20)]


class Reply(Contract):
    """A reply that has gone to the customer."""

    text: LongText
    citations: Labels
    automatic: bool


class Handoff(Contract):
    """Why a person was asked."""

    reason: HandoffReason
    detail: Text


class Verdict(Contract):
    """Whether a draft was right, as a reviewer, a labelled case or a complaint says."""

    right: bool
    confidence: Confidence
    """What the draft claimed beforehand."""
    agent: str
    """Whose evidence it was written from."""
    method: str | None
    """The proof that this counts towards. Null if no confidence would have let it through."""
    drawn: bool
    """It went to review at random or like all others, not because of its confidence."""
    by_a_person: bool
    complaint_about: str | None = None
    """Set, in place of `method`, if it is the customer who says so. That is no random sample."""
    question: str | None = None
    """A signature by which near-duplicates are known. A verdict outlives erasure: never text."""
    article: str | None = None
    """The one that the draft was written from."""
    vouches_for: tuple[str, ...] = ()
    """The version of the article, and the writer, that this shows to be fit to send."""
    qualified: bool = False
    """It would have gone out alone, but for an audit, a stop or the kill switch."""
    hurried: bool = False
    """It was upheld faster than it could be read, and so counts for nothing."""
    place: AnswerPosition | None = None
    """With a complaint: that of the answer."""
    customer: str | None = None
    """With a complaint: a digest that many customers share, to count each one's repeats once."""
    at: AwareDatetime
