"""Classifies inquiries, and embeds each once for the agents that follow."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import override

from deskhand.contracts.documents import PastTicket
from deskhand.contracts.payloads import ClassifyIntent, Failed, IntentClassified
from deskhand.features.search.change_feed import in_thread
from deskhand.features.search.learning_agent import LearningAgent, poll
from deskhand.infra.store import StoreUnavailable
from deskhand.infra.store.fitted_models import load_fit, store_fit
from deskhand.language.detect import language_of
from deskhand.llm import Llm, OverBudget
from deskhand.shell import Job, Runtime
from deskhand.shell.jobs import Later
from deskhand.shell.service import Loop
from deskhand_intent.classifier import Prediction
from deskhand_intent.fit import Fit, is_example
from deskhand_intent.llm_classifier import LlmClassifier
from deskhand_intent.serialization import pack
from deskhand_intent.snapshot import ModelSnapshot

REFIT_SECONDS = 900
"""After this long, a single change is worth a refit."""
COOLDOWN_FACTOR = 9
"""The pause after a refit, in multiples of its length: fitting gets a tenth of one core."""
ASK_LLM_BELOW = 0.6


class IntentAgent(LearningAgent[ClassifyIntent]):
    """Classifies inquiries, and refits its model in the background as examples change."""

    name = "intent"
    tasks = (ClassifyIntent,)

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        llm = Llm.for_agent(self.name, runtime.settings.llm, runtime.database)
        self._llm_classifier = llm and LlmClassifier(llm)
        self._fitting = asyncio.Lock()
        self._fitted_generation = 0
        self._fitted_at = self._cooldown_until = time.monotonic()

    @property
    @override
    def method(self) -> str:
        """Return the method, which a new generation changes twice.

        It changes when the generation's examples count, and again when they are fitted.
        """
        return f"{super().method} {self._fitted_generation}"

    @override
    def subscribe(self) -> None:
        self.learnt = self.follow(PastTicket, ModelSnapshot(), ModelSnapshot.updated, is_example)

    @override
    def loops(self) -> Sequence[Loop]:
        return [*super().loops(), poll(self._refit_if_due)]

    @override
    async def catch_up(self) -> None:
        """Read the changes, and wait for the refit that a large one calls for, with no cooldown."""
        await super().catch_up()
        await self._refit_if_due(skip_cooldown=True)

    async def _refit_if_due(self, *, skip_cooldown: bool = False) -> None:
        if not self._is_due(skip_cooldown):
            return
        async with self._fitting:
            if not self._is_due(skip_cooldown):
                return
            started, generation = time.monotonic(), self.learnt.generation
            fit = await self._next_fit(self.learnt.view, self.learnt.revision)
            await self.learnt.revise(lambda latest: ModelSnapshot(latest.examples, fit))
            self._fitted_generation, self._fitted_at = generation, time.monotonic()
            self._cooldown_until = self._fitted_at + COOLDOWN_FACTOR * (self._fitted_at - started)

    async def _next_fit(self, view: ModelSnapshot, revision: int) -> Fit | None:
        """Return the fit that another replica or an earlier start stored, or make and store one."""
        database, embedder = self.runtime.database, self.embedder
        stored = await load_fit(database, self.address)
        if stored and (fit := await in_thread(partial(view.stored_fit, stored, embedder))):
            return fit
        fit = await in_thread(partial(view.new_fit, embedder))
        packed = await in_thread(partial(pack, fit, embedder)) if fit else None
        with suppress(StoreUnavailable):  # it is only a cache, and the fit took long
            await store_fit(database, self.address, packed, revision=revision)
        return fit

    def _is_due(self, skip_cooldown: bool) -> bool:
        now, view = time.monotonic(), self.learnt.view
        is_old = now > self._fitted_at + REFIT_SECONDS
        wanted = view.has_outgrown_fit or view.has_lost or (view.has_changed and is_old)
        new_generation = self.learnt.generation != self._fitted_generation
        return new_generation or (wanted and (skip_cooldown or now >= self._cooldown_until))

    @override
    async def answer(self, jobs: Sequence[Job[ClassifyIntent]]) -> list[IntentClassified | Later]:
        return await asyncio.to_thread(self._classify, jobs)

    def _classify(self, jobs: Sequence[Job[ClassifyIntent]]) -> list[IntentClassified | Later]:
        texts = [job.task.inquiry.text for job in jobs]
        vectors = self.embedder.embed(texts)
        predictions = self.learnt.view.classify(texts, vectors)
        outcomes: list[IntentClassified | Later] = []
        for job, text, vector, prediction in zip(jobs, texts, vectors, predictions, strict=True):
            answer = IntentClassified(
                intent=prediction.intent,
                language=language_of(text),
                embedding=self.embedder.pack(vector),
            )
            if (
                self._llm_classifier
                and prediction.shortlist
                and prediction.intent.confidence < ASK_LLM_BELOW
            ):
                outcomes.append(
                    Later(partial(_ask_llm, self._llm_classifier, job, prediction, answer))
                )
            else:
                outcomes.append(answer)
        return outcomes


async def _ask_llm(
    classifier: LlmClassifier,
    job: Job[ClassifyIntent],
    prediction: Prediction,
    answer: IntentClassified,
) -> IntentClassified | Failed:
    try:
        intent = await classifier.classify(job.task.inquiry.text, *prediction, job.meter)
    except OverBudget as error:
        return error.failure
    return answer.model_copy(update={"intent": intent})
