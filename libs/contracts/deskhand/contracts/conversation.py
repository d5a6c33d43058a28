"""What the customer and we have said to each other."""

from typing import Literal

from pydantic import AwareDatetime

from deskhand.contracts.after_sales import Action
from deskhand.contracts.base import Contract
from deskhand.contracts.enums import Author, Cue
from deskhand.contracts.text import OptionalLine

Format = Literal["text", "html"]

STANDS_ALONE = 80
"""A follow-up with fewer characters, unless it is a new question, leans on what went before."""


class Message(Contract):
    """One entry in the conversation with the customer."""

    author: Author
    text: str
    """Whole, as it was written. Always show it as text."""
    cleaned: str | None = None
    """The customer's own new words, if `text` also has markup, quoted history or a signature."""
    by: str | None = None
    """The reviewer who wrote or approved it."""
    citations: tuple[str, ...] = ()
    asks: bool = False
    """It is a question to the customer, and no answer."""
    options: tuple[str, ...] = ()
    """The orders that such a question lets the customer choose from."""
    offer: Action | None = None
    """The action whose terms such a question asks the customer to confirm."""
    cues: tuple[Cue, ...] = ()
    aside: bool = False
    """It needs no answer, or no longer: the ticket was closed on it."""
    at: AwareDatetime

    @property
    def wording(self) -> str:
        """What agents read."""
        return self.cleaned or self.text

    @property
    def is_answer(self) -> bool:
        return self.author is not Author.CUSTOMER and not self.asks

    @property
    def raises_a_matter(self) -> bool:
        """Whether it is the customer's, and makes sense by itself."""
        if self.author is not Author.CUSTOMER or self.aside or Cue.COMPLAINT in self.cues:
            return False
        return Cue.NEW_QUESTION in self.cues or len(self.wording) >= STANDS_ALONE


class CompactedHistory(Contract):
    """What was settled in the messages that have been moved from a ticket's state to its trail."""

    records: tuple[str, ...] = ()
    """The ids of the trail's messages that hold them, in order."""
    citations: tuple[str, ...] = ()
    """The articles and orders that the answers rested on, the latest last."""
    question: str | None = None
    """The last matter that the customer raised."""
    answer: Message | None = None
    """The last one, cut short."""


class AnswerPosition(Contract):
    """How many answers were on record as sent under a proof, before this one."""

    overall: int
    in_article: int


class AnswerBasis(Contract):
    """What the latest answer rests on, and so what the customer's verdict on it bears on."""

    lesson: str | None = None
    """The past ticket that its review left in the history."""
    method: str | None = None
    """If no person saw it: the proof that let it through, with its agent and its confidence."""
    agent: str = ""
    confidence: float = 0
    article: str | None = None
    place: AnswerPosition | None = None
    """Set if the error bound covers the answer."""


class Feedback(Contract):
    """What the customer thinks of the latest answer."""

    helpful: bool
    comment: OptionalLine = None
