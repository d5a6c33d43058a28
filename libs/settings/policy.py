"""The settings that decide what happens to a ticket."""

from enum import StrEnum, auto
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from deskhand.contracts.model import Confidence, Contract
from deskhand.contracts.text import Label
from deskhand.contracts.vocabulary import Source
from deskhand.settings.plan import DEFAULT_PLAN, Plan


class Autonomy(StrEnum):
    OFF = auto()
    """Every draft waits for a person."""
    THRESHOLD = auto()
    """Drafts above a fixed confidence are sent. Nothing bounds their error rate."""


class ArbitrationRules(Contract):
    article_priority: Confidence = 1.0
    history_priority: Confidence = 0.5
    trust: dict[str, Confidence] = {}  # noqa: RUF012
    """By agent. One that is not listed has 1."""
    min_score: Confidence = 0.44
    """Below this, the winner is not worth a draft. That is a confidence of 0.2 for an article, and
    of 0.41 for a past ticket."""
    margin: Confidence = 0.05
    """A rival that disagrees with the winner and scores within this is a close conflict."""

    def priority(self, source: Source) -> float:
        return self.article_priority if source is Source.ARTICLE else self.history_priority


class Policy(BaseModel):
    plan: Plan = DEFAULT_PLAN
    arbitration: ArbitrationRules = ArbitrationRules()
    autonomy: Autonomy = Autonomy.OFF
    min_confidence: Confidence = 0.7
    """Below this, a draft goes to a person as `low_confidence`."""
    budget: Annotated[float, Field(gt=0, le=86_400)] = 300
    """Seconds for a turn, from when work on it begins. After that a person is asked."""
    max_parallel_steps: Annotated[int, Field(ge=1)] = 4
    intent_rules: dict[Label, tuple[Label, ...]] = {}
    """Phrases for each intent, for when no agent can classify."""

    @model_validator(mode="after")
    def _steps_fit_the_budget(self) -> Self:
        for step in self.plan:
            if step.timeout > self.budget:
                raise ValueError(
                    f"plan: the timeout of {step.name!r}, {step.timeout:g} s, is longer than the "
                    f"budget of {self.budget:g} s"
                )
        return self
