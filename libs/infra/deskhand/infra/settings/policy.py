"""The settings that decide what happens to a ticket."""

from enum import StrEnum, auto
from functools import cached_property
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from deskhand.contracts.base import Confidence, Contract, Name
from deskhand.contracts.enums import Source
from deskhand.contracts.text import Label
from deskhand.infra.settings.after_sales import AfterSales, ShopSettings
from deskhand.infra.settings.conversation import ConversationRules
from deskhand.infra.settings.plan import DEFAULT_PLAN, NamedPlan, Plan
from deskhand.infra.settings.plan_catalog import PLANNING, PlanCatalog


class Autonomy(StrEnum):
    EARNED = auto()
    """Drafts are sent above a confidence at which verified outcomes bound their error rate."""
    OFF = auto()
    """Every draft waits for a person."""
    THRESHOLD = auto()
    """Drafts above a fixed confidence are sent. Nothing bounds their error rate."""


class ArbitrationRules(Contract):
    article_priority: Confidence = 1.0
    history_priority: Confidence = 0.5
    trust: dict[str, Confidence] = {}  # noqa: RUF012
    """By agent. One that is not listed earns its trust from reviews, starting at 1."""
    min_score: Confidence = 0.44
    """Below this, the winner is not worth a draft. That is a confidence of 0.2 for an article, and
    of 0.41 for a past ticket."""
    margin: Confidence = 0.05
    """A rival that disagrees with the winner and scores within this is a close conflict."""

    def priority(self, source: Source) -> float:
        return self.history_priority if source is Source.HISTORY else self.article_priority


class CostRules(Contract):
    max_tokens: Annotated[int, Field(ge=1)] = 80_000
    """For a ticket, over all its turns."""
    max_calls: Annotated[int, Field(ge=1, le=1_000)] = 60
    """Tasks for agents and calls to models, for one customer message."""
    person_per_hour: Annotated[float, Field(ge=0)] = 0


class Policy(BaseModel):
    plan: Plan = DEFAULT_PLAN
    plans: dict[Name, NamedPlan] = {}
    model_planning: bool = False
    """Ask a language model for the plan of a ticket whose intent has none under `plans`."""
    arbitration: ArbitrationRules = ArbitrationRules()
    autonomy: Autonomy = Autonomy.EARNED
    ask_on_steps: frozenset[str] = frozenset()
    """A ticket that has been through one of these steps always goes to a person."""
    ask_on_intents: frozenset[Label] = frozenset()
    """So does a ticket with one of these intents."""
    close_after_days: Annotated[float, Field(gt=0, le=36_500)] = 7
    """A ticket is closed once the customer has been silent this long, on an answer or question."""
    max_error: Annotated[float, Field(ge=0.001, le=0.5)] = 0.05
    audit_share: Annotated[float, Field(ge=0.001, le=1)] = 0.05
    """Of the drafts that have earned autonomy, this share still goes to a person."""
    min_confidence: Confidence = 0.7
    """The fixed cut, where none is earned. Below it, a draft goes to a person."""
    try_cases_with_models: bool = False
    """Labelled cases are tried even if that means calls to a language model, which cost money."""
    learn_from_reviews: bool = True
    inspection_share: Confidence = 0.02
    """Of the replies that were sent, this share is checked once more."""
    shop: ShopSettings = ShopSettings()
    after_sales: AfterSales = AfterSales()
    conversation: ConversationRules = ConversationRules()
    cost: CostRules = CostRules()
    budget: Annotated[float, Field(gt=0, le=86_400)] = 300
    """Seconds for a turn, from when work on it begins. After that a person is asked."""
    max_parallel_steps: Annotated[int, Field(ge=1)] = 4
    intent_rules: dict[Label, tuple[Label, ...]] = {}
    """Phrases for each intent, for when no agent can classify."""

    @cached_property
    def playbook(self) -> PlanCatalog:
        return PlanCatalog(self.plan, self.plans, planning=self.model_planning)

    @model_validator(mode="after")
    def _steps_fit_the_budget(self) -> Self:
        for step in self.playbook.steps.values():
            if step.timeout > self.budget and step is not PLANNING:
                raise ValueError(
                    f"plan: the timeout of {step.name!r}, {step.timeout:g} s, is longer than the "
                    f"budget of {self.budget:g} s"
                )
        return self
