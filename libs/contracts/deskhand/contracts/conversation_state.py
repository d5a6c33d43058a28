"""The part of a ticket's state that is its conversation, and what agents are shown of it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Self

from deskhand.contracts.conversation import STANDS_ALONE, CompactedHistory, Message
from deskhand.contracts.enums import Author, Cue

GRACE = timedelta(days=7)


@dataclass(kw_only=True)
class ConversationState:
    """A ticket's subject and messages."""

    subject: str | None
    messages: tuple[Message, ...] = ()
    """As stored, a long conversation lacks its middle. The trail has it whole."""
    earlier: CompactedHistory | None = None
    """Stands for what is missing between the first message and the second."""
    sent: int = 0
    """How many messages have gone to the customer. It numbers the latest of them."""

    def add(self, message: Message) -> None:
        """Add a customer's message. Those that overtook one another are put back in order."""
        theirs = self._last(lambda other: other.author is Author.CUSTOMER)
        self._replace_last(theirs, sorted((*theirs, message), key=lambda other: other.at))

    def set_aside(self) -> None:
        """Mark the messages since the last answer as needing none."""
        since = self._last(lambda message: not message.is_answer)
        self._replace_last(since, [message.model_copy(update={"aside": True}) for message in since])

    def sent_since(self, before: Self) -> Message | None:
        """Return what the one event between `before` and this state sent to the customer."""
        return self.messages[-1] if self.sent > before.sent else None

    @property
    def latest(self) -> tuple[Message, ...]:
        """The customer's messages since anything was last sent to them."""
        theirs = self._last(lambda message: message.author is Author.CUSTOMER)
        return tuple(message for message in theirs if not message.aside)

    @property
    def exchange(self) -> tuple[Message, ...]:
        """All since the last answer: the customer's messages, and the questions put to them."""
        since = self._last(lambda message: not message.is_answer)
        return tuple(message for message in since if not message.aside)

    @property
    def question(self) -> Message | None:
        """The last message that went to the customer, if it asks them something."""
        return next((message for message in reversed(self.exchange) if message.asks), None)

    @property
    def awaits_response(self) -> bool:
        """Whether the customer has been asked something, and has not responded."""
        return self.question is not None and not self.latest

    @property
    def answers(self) -> list[Message]:
        """The answers that were sent. Of those compacted out of the state, only the last."""
        answers = [message for message in self.messages if message.is_answer]
        return [self.earlier.answer, *answers] if self.earlier and self.earlier.answer else answers

    @property
    def cited(self) -> list[str]:
        """What the answers so far rested on, the latest last."""
        kept = [citation for answer in self.answers for citation in answer.citations]
        return [*self.earlier.citations, *kept] if self.earlier else kept

    @property
    def opening(self) -> str:
        """The subject and the first message."""
        return "\n".join(self._with_subject([self.messages[0].wording]))

    @property
    def asked_at(self) -> datetime:
        """When the customer raised the matter. Days spent on our questions are not held against
        them, up to `GRACE`."""
        written = [message.at for message in self.messages if message.author is Author.CUSTOMER]
        return min(at for at in written if at >= written[-1] - GRACE)

    def unanswered(self, *, in_context: bool) -> list[str]:
        """Return the texts that a reply must answer.

        `in_context` adds the question before them, if they are as short as "no luck".
        """
        theirs = [message for message in self.exchange if not message.asks] or [self.messages[0]]
        texts = [message.wording for message in theirs]
        if theirs[0] is self.messages[0]:
            return self._with_subject(texts)
        is_new = any(Cue.NEW_QUESTION in message.cues for message in theirs)
        if in_context and not is_new and sum(map(len, texts)) < STANDS_ALONE:
            texts += filter(None, [self._question_before(theirs[0])])
        return texts

    def _with_subject(self, texts: list[str]) -> list[str]:
        """Return the texts after the subject, unless that already stands for an empty message."""
        subject = None if Cue.FOREIGN_SUBJECT in self.messages[0].cues else self.subject
        return [subject, *texts] if subject and subject != texts[0] else texts

    def _question_before(self, follow_up: Message) -> str | None:
        before = self.messages[1 : self.messages.index(follow_up)]
        if raised := [message for message in before if message.raises_a_matter]:
            return raised[-1].wording
        if self.earlier and self.earlier.question:
            return self.earlier.question
        return None if Cue.AUTOMATIC in self.messages[0].cues else self.opening

    def _last(self, holds: Callable[[Message], bool]) -> tuple[Message, ...]:
        unbroken = self.messages[1:] if self.earlier else self.messages
        return tuple(takewhile(holds, reversed(unbroken)))[::-1]

    def _replace_last(self, old: tuple[Message, ...], new: list[Message]) -> None:
        self.messages = (*self.messages[: len(self.messages) - len(old)], *new)
