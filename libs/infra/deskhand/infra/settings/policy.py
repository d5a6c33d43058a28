"""The settings that decide what happens to a ticket."""

from enum import StrEnum, auto
from functools import cached_property
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from deskhand.contracts.base import Confidence, Name
from deskhand.contracts.text import Label
from deskhand.infra.settings.after_sales import AfterSales
from deskhand.infra.settings.arbitration import ArbitrationSettings
from deskhand.infra.settings.conversation import ConversationSettings
from deskhand.infra.settings.cost import CostSettings
from deskhand.infra.settings.plan import DEFAULT_PLAN, NamedPlan, Plan
from deskhand.infra.settings.plan_catalog import PLANNING, PlanCatalog
from deskhand.infra.settings.shop import ShopSettings


class Autonomy(StrEnum):
    EARNED = auto()
    """Drafts are sent above a confidence at which verified outcomes bound their error rate."""
    OFF = auto()
    """Every draft waits for a person."""
    THRESHOLD = auto()
    """Drafts above a fixed confidence are sent. Nothing bounds their error rate."""


class Policy(BaseModel):
    """The settings that decide what happens to a ticket."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    plan: Plan = DEFAULT_PLAN
    """The steps that a ticket goes through. Your own replace the default plan."""
    plans: dict[Name, NamedPlan] = {}
    """Named plans, for certain intents or as parts of other plans."""
    lookup_skills: tuple[Name, ...] = ()
    """The skills of your own agents that plans may name. Any other unknown skill is an error."""
    model_planning: bool = False
    """Ask a language model for the plan of a ticket whose intent has none under `plans`."""
    arbitration: ArbitrationSettings = ArbitrationSettings()
    """How one candidate is chosen among the agents' finds."""
    autonomy: Autonomy = Autonomy.EARNED
    """When a draft is sent with no review. `earned`: once verified outcomes bound its error.
    `off`: never (the kill switch), though reviews still count. `threshold`: from `min_confidence`
    on, with no bound on the error."""
    ask_on_steps: frozenset[str] = frozenset()
    """A ticket that has been through one of these steps always goes to a person."""
    ask_on_intents: frozenset[Label] = frozenset()
    """A ticket with one of these intents always goes to a person."""
    close_after_days: Annotated[float, Field(gt=0, le=36_500)] = 7
    """Days of silence after which a ticket that is resolved, or waits for the customer, is
    closed."""
    max_error: Annotated[float, Field(ge=0.001, le=0.5)] = 0.05
    """The share of automatic replies that may be wrong. A change applies to the outcomes on
    record too."""
    audit_share: Annotated[float, Field(ge=0.001, le=1)] = 0.05
    """The share of the drafts that could be sent alone that still go to a person, as `audit`."""
    min_confidence: Confidence = 0.7
    """The cut under `autonomy = "threshold"`, and the confidence that an article needs to be
    quoted beside an order."""
    try_cases_with_models: bool = False
    """Try labelled cases even with a language model, where each costs about three calls."""
    learn_from_reviews: bool = True
    """Add reviewers' decisions to the history that agents learn from."""
    inspection_share: Confidence = 0.02
    """The share of sent replies that compliance checks once more."""
    shop: ShopSettings = ShopSettings()
    """Your shop's endpoints."""
    after_sales: AfterSales = AfterSales()
    """Your policy for refunds, replacements and coupons."""
    conversation: ConversationSettings = ConversationSettings()
    """Limits on a conversation."""
    cost: CostSettings = CostSettings()
    """What a ticket may cost. Past either limit it goes to a person as `over_budget`."""
    budget: Annotated[float, Field(gt=0, le=86_400)] = 300
    """Seconds for a customer message, from when work on it begins. After that a person is
    asked."""
    max_parallel_steps: Annotated[int, Field(ge=1)] = 4
    """The most tasks at once for one ticket."""
    intent_rules: dict[Label, tuple[Label, ...]] = {}
    """Phrases for each intent, for when no agent can classify: `{ refund = ["refund", "退款"]
    }`."""

    @cached_property
    def plan_catalog(self) -> PlanCatalog:
        return PlanCatalog(self.plan, self.plans, self.lookup_skills, planning=self.model_planning)

    @model_validator(mode="after")
    def _steps_fit_the_budget(self) -> Self:
        for step in self.plan_catalog.steps.values():
            if step.timeout > self.budget and step is not PLANNING:
                raise ValueError(
                    f"plan: the timeout of {step.name!r}, {step.timeout:g} s, is longer than the "
                    f"budget of {self.budget:g} s"
                )
        return self
