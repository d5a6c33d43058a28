"""What the customer and we have said to each other."""

from typing import Literal

from pydantic import AwareDatetime

from deskhand.contracts.model import Contract
from deskhand.contracts.text import OptionalLine
from deskhand.contracts.vocabulary import Author, Cue

Format = Literal["text", "html"]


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
    cues: tuple[Cue, ...] = ()
    aside: bool = False
    """The customer's, and in need of no answer."""
    at: AwareDatetime

    @property
    def wording(self) -> str:
        """What agents read."""
        return self.cleaned or self.text


class Feedback(Contract):
    """What the customer thinks of the latest answer."""

    helpful: bool
    comment: OptionalLine = None
