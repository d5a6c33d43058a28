"""What users give Deskhand: help articles, past tickets, labelled cases and orders."""

from datetime import UTC, date, datetime
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Any, ClassVar

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    StringConstraints,
    model_serializer,
)

from deskhand.contracts.base import Contract
from deskhand.contracts.ids import derive_id
from deskhand.contracts.text import Label, Line, OptionalBody, OptionalLabel, OptionalLine, Page


def _as_list(value: object) -> object:
    if value is None or value == "":
        return ()
    return (value,) if isinstance(value, str | int) else value


Labels = Annotated[tuple[Label, ...], Field(max_length=100), BeforeValidator(_as_list)]
Money = Annotated[Decimal, Field(ge=0, max_digits=15, decimal_places=3)]
Currency = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{3}$", to_upper=True)]
OrderStatus = Annotated[Label, BeforeValidator(lambda text: str(text).casefold())]


class Document(Contract):
    """A member of a collection. Storing one with a known id replaces it."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    collection: ClassVar[str]

    id: Label

    @property
    def owner(self) -> str | None:
        """The customer whose data this is."""
        return getattr(self, "customer_id", None)


class Audience(StrEnum):
    """Who may read an article."""

    PUBLIC = "public"
    INTERNAL = "internal"


class Article(Document):
    """A help article, in plain text or Markdown."""

    collection = "articles"

    title: Line
    body: Page
    url: OptionalLine = None
    intents: Labels = ()
    """The intents for which this article is the standard answer."""
    audience: Audience = Audience.PUBLIC
    """Reviewers can read an internal article. No draft uses it."""

    @property
    def is_public(self) -> bool:
        return self.audience == Audience.PUBLIC

    @property
    def version(self) -> str:
        """A digest of all that a reply can quote from it."""
        return derive_id(self.id, self.title, self.body, self.url)


class TicketDocument(Document):
    body: Page
    subject: OptionalLine = None
    customer_id: OptionalLabel = None

    @property
    def text(self) -> str:
        return f"{self.subject}\n{self.body}" if self.subject else self.body


class PastTicket(TicketDocument):
    """A ticket from before, with what is known of its outcome. Agents learn from it."""

    collection = "history"

    intent: OptionalLabel = None
    out_of_scope: bool = False
    """It has none of the known intents, as opposed to an intent that nobody wrote down."""
    articles: Labels = ()
    """The articles that settled it."""
    resolution: OptionalBody = None
    held: bool | None = None
    """False if the customer came back because the resolution did not work."""

    @property
    def version(self) -> str:
        """A digest of all that a reply can quote from it."""
        return derive_id(self.id, self.resolution)


class Expectation(Contract):
    """The right outcome. A field that is left out is not judged."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    intent: OptionalLabel = None
    """Null: none of the known intents."""
    articles: Labels = ()
    """Any of these answers it. Empty: no article does."""
    similar: Labels = ()

    def judges(self, field: str) -> bool:
        return field in self.model_fields_set

    @model_serializer(mode="wrap")
    def _only_what_is_judged(self, serialize: SerializerFunctionWrapHandler) -> Any:
        return {name: value for name, value in serialize(self).items() if self.judges(name)}


class Case(TicketDocument):
    """A recent ticket with its right outcome. Agents are judged on it, and never learn from it."""

    collection = "cases"

    expect: Expectation
    written_at: date = Field(default_factory=lambda: datetime.now(UTC).date())


class Order(Document):
    """A purchase."""

    collection = "orders"

    customer_id: Label
    items: Annotated[Labels, Field(min_length=1)]
    amount: Money
    """What was paid for the whole order."""
    currency: Currency | None = None
    status: OrderStatus
    ordered_at: date
    delivered_at: date | None = None
