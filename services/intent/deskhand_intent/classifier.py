"""Predicts an intent for each inquiry, or "none of these", from a fit and the current examples."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deskhand.contracts.facts import Intent
from deskhand.features.search.ranking import top_k_per_row
from deskhand.infra.embeddings.vectors import Vectors, readable
from deskhand_intent.calibration import Numbers
from deskhand_intent.fit import MAX_INTENTS, Example, Fit, texts_and_vectors
from deskhand_intent.linear import Labels
from deskhand_intent.neighbours import neighbourhood

SHORTLIST = 5
UNFAMILIAR = 0.15
"""Below this chance of having any known label, an inquiry is not even given a doubtful one.
It is low because a low confidence already stops an answer, and a guess helps the reviewer."""
SAME_QUESTION = 0.9
SAME_QUESTION_SHARPNESS = 50


class Prediction(NamedTuple):
    intent: Intent
    shortlist: Mapping[str, Sequence[str]]
    """The likeliest intents, each with the text of its closest example."""


UNTRAINED = Prediction(Intent(label=None, confidence=0), {})


class Classifier:
    """A fit combined with the examples that are newer. It is immutable, and quick to make."""

    def __init__(self, fit: Fit, examples: Mapping[str, Example]) -> None:
        self._fit = fit
        stays = [examples.get(example.document.id) is example for example in fit.examples]
        fresh = [example for key, example in examples.items() if fit.source.get(key) is not example]
        columns = dict(fit.columns)
        for example in fresh:
            columns.setdefault(example.document.intent, len(columns))
        fresh = [example for example in fresh if columns[example.document.intent] < MAX_INTENTS]
        self._names = list(columns)[:MAX_INTENTS]
        self._examples = [*compress(fit.examples, stays), *fresh]
        self._first_fresh = sum(stays)
        self._labels = np.array([columns[e.document.intent] for e in self._examples], np.intp)
        self._counts = np.bincount(self._labels, minlength=len(self._names))
        trend = np.pad(fit.trend, (0, len(self._names) - len(fit.trend)))
        self._priors = np.where(self._counts > 0, trend, -np.inf)
        self._points = fit.points if all(stays) else fit.points[stays]
        if fresh:
            new = fit.parameters.wording.points(*texts_and_vectors(fresh))
            self._points = np.vstack([self._points, new])

    def classify(self, texts: Sequence[str], vectors: Vectors) -> list[Prediction]:
        if not any(compress(self._names, self._counts)):
            return [UNTRAINED] * len(texts)
        wording, model, (words_alone, with_vectors) = self._fit.parameters
        features = wording.of(texts, vectors)
        neighbours = neighbourhood(features.points, self._points, self._labels, len(self._names))
        signals = model.signals(features, neighbours)
        probabilities = np.where(
            readable(vectors)[:, None],
            with_vectors.probabilities(signals, self._priors),
            words_alone.probabilities(signals, self._priors),
        )
        is_fresh = (neighbours.closest >= self._first_fresh) & (self._counts > 0)
        probabilities = _with_fresh_votes(probabilities, neighbours.nearest, is_fresh)
        shortlists = top_k_per_row(probabilities, SHORTLIST).tolist()
        return [
            Prediction(self._intent(ours), self._shortlist(columns, closest))
            for ours, columns, closest in zip(
                probabilities, shortlists, neighbours.closest, strict=True
            )
        ]

    def _shortlist(self, columns: Sequence[int], closest: Labels) -> dict[str, Sequence[str]]:
        return {
            name: self._examples[closest[column]].texts
            for column in columns
            if (name := self._names[column]) and self._counts[column]
        }

    def _intent(self, probabilities: Numbers) -> Intent:
        choice = int(probabilities.argmax())
        if (label := self._names[choice]) and probabilities.sum() >= UNFAMILIAR:
            squared = self._counts[choice] ** 2  # a few examples cannot justify certainty
            confidence = probabilities[choice] * squared / (squared + 2)
        else:
            label, confidence = None, max(1 - sum(compress(probabilities, self._names)), 0.0001)
        return Intent(label=label, confidence=round(float(confidence), 4))


def _with_fresh_votes(
    probabilities: Numbers, nearest: Vectors, is_fresh: NDArray[np.bool_]
) -> Numbers:
    """Let an example that the linear models have not seen overrule them.

    It must be much the same question, and closer than any example of the label that they chose.
    """
    chosen = np.arange(len(probabilities)), probabilities.argmax(axis=1)
    to_beat = nearest[chosen].clip(min=SAME_QUESTION)[:, None]
    votes = np.exp(SAME_QUESTION_SHARPNESS * (nearest - to_beat)) * is_fresh
    votes[chosen] = 0
    corrected: Numbers = (probabilities + votes) / (1 + votes.sum(axis=1, keepdims=True))
    return corrected
