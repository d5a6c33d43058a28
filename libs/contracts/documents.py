"""What users teach Deskhand with: help articles and past tickets."""

from typing import Annotated, ClassVar

from pydantic import ConfigDict, Field, field_validator

from deskhand.contracts.model import Contract
from deskhand.contracts.text import Label, Line, OptionalBody, OptionalLabel, OptionalLine, Page


class Document(Contract):
    """A member of a collection. Storing one with a known id replaces it."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    collection: ClassVar[str]

    id: Label


class Article(Document):
    """A help article, in plain text or Markdown."""

    collection = "articles"

    title: Line
    body: Page
    url: OptionalLine = None
    intents: Annotated[tuple[Label, ...], Field(max_length=100)] = ()
    """The intents for which this article is the standard answer."""

    @field_validator("intents", mode="before")
    @classmethod
    def _as_list(cls, value: object) -> object:
        if value is None or value == "":
            return ()
        return (value,) if isinstance(value, str) else value


class PastTicket(Document):
    """A ticket from before, with what is known of its outcome."""

    collection = "history"

    body: Page
    subject: OptionalLine = None
    intent: OptionalLabel = None
    resolution: OptionalBody = None
    held: bool | None = None
    """False if the customer came back because the resolution did not work."""
    customer_id: OptionalLabel = None

    @property
    def text(self) -> str:
        return f"{self.subject}\n{self.body}" if self.subject else self.body
