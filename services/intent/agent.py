"""Classifies inquiries, and embeds each once for the agents that follow."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import structlog

from deskhand.contracts.documents import PastTicket
from deskhand.contracts.payloads import ClassifyIntent, IntentClassified
from deskhand.language.detect import language_of
from deskhand.search.agent import LearningAgent
from deskhand.search.entries import Entry
from deskhand.services.intent.classifier import UNTRAINED, Classifier
from deskhand.shell import Job

MAX_INTENTS = 500
"""Time and memory grow with intents times examples. More usually means a column of free text."""

log = structlog.get_logger()


class Learnt(NamedTuple):
    labelled: Mapping[str, Entry[PastTicket]]
    classifier: Classifier | None


class IntentAgent(LearningAgent[ClassifyIntent, PastTicket, Learnt]):
    name = "intent"
    tasks = (ClassifyIntent,)
    learns_from = PastTicket

    def blank_view(self) -> Learnt:
        return Learnt({}, None)

    def updated_view(self, gone: set[str], entries: Sequence[Entry[PastTicket]]) -> Learnt:
        new = {entry.document.id: entry for entry in entries if entry.document.intent}
        if not new and gone.isdisjoint(self.view.labelled):
            return self.view
        labelled = {key: e for key, e in self.view.labelled.items() if key not in gone} | new
        if not labelled:
            return self.blank_view()
        examples = [labelled[key] for key in sorted(labelled)]  # so that replicas learn alike
        counts = Counter(example.document.intent for example in examples)
        learnt = {intent for intent, _ in counts.most_common(MAX_INTENTS)}
        if len(counts) > MAX_INTENTS:
            log.warning(
                "only the commonest intents are learnt", found=len(counts), limit=MAX_INTENTS
            )
        examples = [example for example in examples if example.document.intent in learnt]
        classifier = Classifier(
            [example.texts[0] for example in examples],
            np.vstack([example.vectors for example in examples]),
            [str(example.document.intent) for example in examples],
        )
        return Learnt(labelled, classifier)

    async def execute(self, jobs: Sequence[Job[ClassifyIntent]]) -> list[IntentClassified]:
        return await asyncio.to_thread(self._classify, [job.task.inquiry.text for job in jobs])

    def _classify(self, texts: Sequence[str]) -> list[IntentClassified]:
        vectors, classifier = self.embedder.embed(texts), self.view.classifier
        intents = classifier.classify(texts, vectors) if classifier else [UNTRAINED] * len(texts)
        return [
            IntentClassified(
                intent=intent, language=language_of(text), embedding=self.embedder.pack(vector)
            )
            for intent, text, vector in zip(intents, texts, vectors, strict=True)
        ]
