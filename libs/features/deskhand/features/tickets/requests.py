"""The request bodies that the ticket service takes."""

from typing import Annotated, Literal, Self, override

from pydantic import ConfigDict, Field, model_validator

from deskhand.contracts.base import Contract
from deskhand.contracts.conversation import Feedback as Feedback
from deskhand.contracts.conversation import Format
from deskhand.contracts.documents import Labels
from deskhand.contracts.text import Body, BodyOrBlank, OptionalLabel, OptionalLine

NO_TEXT = "[no text]"
"""Stands for the words of a message that has none."""


class NewMessage(Contract):
    body: BodyOrBlank = ""
    format: Format = "text"
    """Only a body that is declared as HTML is read as HTML."""
    automatic: bool = False
    """A machine wrote it, as a mail's `Auto-Submitted` header says. It gets no reply."""
    settle: Annotated[float, Field(ge=0, le=60)] = 0
    """Seconds to wait for more, where people write in fragments. They all get one reply."""
    has_attachments: bool = False
    """Files came with it, which agents cannot read. With no text, it goes to a person."""

    @model_validator(mode="after")
    def _is_not_empty(self) -> Self:
        if not (self.body or self.has_attachments):
            self._check_without_body()
        return self

    def _check_without_body(self) -> None:
        raise ValueError('The message is empty. Give it a "body".')


class NewTicket(NewMessage):
    model_config = ConfigDict(
        coerce_numbers_to_str=True,
        json_schema_extra={"examples": [{"body": "My printer will not connect: 0x80004005"}]},
    )

    subject: OptionalLine = None
    customer_id: OptionalLabel = None

    @override
    def _check_without_body(self) -> None:
        if not self.subject:
            raise ValueError('The ticket is empty. Give it a "body", a "subject" or both.')


class _Decision(Contract):
    round: int | None = None
    """The ticket's `round` as you saw it. If anything has happened since, the call fails."""
    seconds: Annotated[float, Field(ge=0, le=86_400)] = 0
    """How long you worked on it, for the ticket's cost."""


class Approve(_Decision):
    """Perform the draft's action if it has one, and send the draft as it is."""

    decision: Literal["approve"]


class _WithText(_Decision):
    reply: Body
    checked: bool = False
    """You have checked that the text agrees with what is done, though it was refused before."""


class Edit(_WithText):
    """Send this reply instead of the draft."""

    decision: Literal["edit"]
    minor: bool = False
    """The draft was right in substance, and its citations stand."""
    intent: OptionalLabel = None
    """Corrects the intent. Null means none of the known ones; leave it out to keep the intent."""
    articles: Labels = ()
    """The articles that answer the ticket. Search learns from them."""
    action: bool | Literal["by_hand", "earlier"] | None = None
    """Whether to perform the draft's action, or only to record that you have. By default a minor
    edit performs it, and another does not. "earlier" performs one that was proposed before the
    customer wrote again. A sentence that says what was done is added to the reply."""


class Ask(_WithText):
    """Put this question to the customer, and wait for their answer."""

    decision: Literal["ask"]


class Close(_Decision):
    """Close the ticket without a reply."""

    decision: Literal["close"]


Decision = Annotated[Approve | Edit | Close | Ask, Field(discriminator="decision")]
