"""Asks the primary model, and then the backup."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Self

import structlog
from pydantic import BaseModel, JsonValue

from deskhand.contracts.cost import Meter
from deskhand.infra.settings.llm import LlmSettings
from deskhand.infra.store import Database
from deskhand.infra.store.rate_limits import RateLimits
from deskhand.llm.failures import NoAnswer
from deskhand.llm.prompt import ModelRequest, Prompt
from deskhand.llm.rate_limiter import RateLimiter

if TYPE_CHECKING:
    from deskhand.llm.model import Model

CRITICAL = frozenset({"reply", "compliance"})
"""The agents that may use the reserved share of a rate limit."""
SPARE_SECONDS = 2.0
"""Kept back from a job's time, for answering without a model. A short job keeps a quarter."""

log = structlog.get_logger()


class Llm:
    """A client for an agent's language models, with masking, validation and a backup."""

    def __init__(self, models: Sequence[Model]) -> None:
        self._models = models

    @classmethod
    def for_agent(cls, agent: str, settings: LlmSettings, database: Database) -> Self | None:
        """Return the agent's client, or None if it has no model.

        Then no HTTP library is imported.
        """
        if not (configured := settings.models_for(agent)):
            return None
        from deskhand.llm.model import Model

        limits, leaves = RateLimits(database), 0 if agent in CRITICAL else settings.reserved_share
        return cls(
            [Model(model, RateLimiter(model, limits, leaves=leaves)) for model in configured]
        )

    async def ask[A: BaseModel](
        self,
        prompt: Prompt,
        data: Mapping[str, JsonValue],
        answer: type[A],
        meter: Meter,
        *,
        check: Callable[[A], None] | None = None,
    ) -> A:
        """Return a valid `answer` to `prompt`, about `data`.

        Every request is added to `meter.calls`.

        Personal details in `data` are masked on the way out, and restored in the answer. A model
        whose answer is invalid, or makes `check` raise ValueError, is told why and asked once more.
        Strict servers want every field of `answer` required, and no others allowed.

        Raises NoAnswer ahead of `meter.deadline`, or OverBudget in place of overspending.
        """
        request, until = ModelRequest(prompt, data, answer, check), _deadline(meter)
        causes = []
        for position, model in enumerate(self._models):
            now = time.monotonic()
            waiting = sum(not later.breaker.is_open(now) for later in self._models[position + 1 :])
            seconds = min(model.settings.timeout, (until - now) / (1 + waiting))
            if seconds <= 0:
                raise NoAnswer("no time is left to ask a model")
            try:
                return await model.answer(request, meter, seconds)
            except NoAnswer as cause:
                log.warning("a model gave no answer", model=model.settings.model, cause=str(cause))
                causes.append(f"{model.settings.model}: {cause}")
        raise NoAnswer("; ".join(causes))


def _deadline(meter: Meter) -> float:
    """Return the monotonic time by which the models must have answered."""
    if meter.deadline is None:
        return math.inf
    left = (meter.deadline - datetime.now(UTC)).total_seconds()
    return time.monotonic() + left - min(SPARE_SECONDS, left / 4)
