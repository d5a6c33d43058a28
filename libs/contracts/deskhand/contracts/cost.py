"""What a ticket costs: model calls, tokens, money and people's time."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Self

from pydantic import AwareDatetime, Field, NonNegativeFloat, NonNegativeInt

from deskhand.contracts.base import Contract

_Word = Annotated[str, Field(max_length=255)]


class ModelCall(Contract):
    """One request to a language model. It holds no text."""

    provider: _Word
    model: _Word
    prompt: _Word
    """Its name and version."""
    started_at: AwareDatetime
    seconds: NonNegativeFloat
    input_tokens: NonNegativeInt
    output_tokens: NonNegativeInt
    estimated: bool
    """The provider gave no usage, so the tokens are a guess."""
    money: NonNegativeFloat
    error: _Word | None
    """Why its output was not used."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Allowance(Contract):
    """What a task may spend."""

    tokens: NonNegativeInt
    calls: NonNegativeInt


class Cost(Contract):
    """A ticket's total, over all its turns."""

    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    person_seconds: float = 0
    money: float = 0
    """For models and for people, in the currency of the configured prices."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def with_calls(self, calls: Iterable[ModelCall]) -> Self:
        total = self
        for call in calls:
            total = total._plus(
                model_calls=1,
                input_tokens=call.input_tokens,
                output_tokens=call.output_tokens,
                money=call.money,
            )
        return total

    def with_person(self, seconds: float, *, per_hour: float) -> Self:
        return self._plus(person_seconds=seconds, money=seconds * per_hour / 3600)

    def _plus(self, **more: float) -> Self:
        sums = {name: round(getattr(self, name) + value, 9) for name, value in more.items()}
        return self.model_copy(update=sums)


@dataclass(slots=True)
class Meter:
    """One job's limits, and the calls that it has made. They are reported with its answer."""

    allowance: Allowance | None = None
    deadline: datetime | None = None
    calls: list[ModelCall] = field(default_factory=list)

    def affords(self, tokens: int) -> bool:
        """Return whether one more call of up to that many tokens is within the allowance."""
        if self.allowance is None:
            return True
        spent = sum(call.tokens for call in self.calls)
        return len(self.calls) < self.allowance.calls and spent + tokens <= self.allowance.tokens
