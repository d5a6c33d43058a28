"""The intent agent's examples and model at one moment."""

from collections import Counter
from collections.abc import Mapping, Sequence

from deskhand.contracts.documents import PastTicket
from deskhand.features.search.change_feed import Update
from deskhand.infra.embeddings.embedder import Embedder
from deskhand.infra.embeddings.vectors import Vectors
from deskhand.infra.store.fitted_models import StoredFit
from deskhand_intent.classifier import UNTRAINED, Classifier, Prediction
from deskhand_intent.fit import Example, Fit
from deskhand_intent.serialization import unpack

STALE_SHARE = 0.1
MIN_NEW_EXAMPLES = 20


class ModelSnapshot:
    """An immutable set of examples, with a fit that may be older than they are."""

    def __init__(self, examples: Mapping[str, Example] = {}, fit: Fit | None = None) -> None:
        self.examples = examples
        self._fit = fit
        self._classifier = Classifier(fit, examples) if fit else None
        fitted = fit.source if fit else {}
        fresh = Counter(
            e.document.intent for key, e in examples.items() if fitted.get(key) is not e
        )
        lost = len(fitted.keys() - examples.keys())
        changes = fresh.total() + lost
        self.has_lost = lost > 0
        """The fit still holds an example that was deleted, perhaps by an erasure."""
        self.has_changed = changes > 0
        self.has_outgrown_fit = changes > STALE_SHARE * len(fitted) or any(
            count >= max(MIN_NEW_EXAMPLES, fit.counts[label])
            for label, count in fresh.items()
            if fit
        )
        """Many examples have come or gone since the fit, or those of one label have doubled."""

    def updated(self, update: Update[PastTicket]) -> ModelSnapshot:
        if not update.entries and self.examples.keys().isdisjoint(update.changed):
            return self
        kept = {key: example for key, example in self.examples.items() if key not in update.changed}
        return ModelSnapshot(
            kept | {entry.document.id: entry for entry in update.entries}, self._fit
        )

    def new_fit(self, embedder: Embedder) -> Fit | None:
        """Return a fit of the current examples. This blocks."""
        if not self.has_changed:
            return self._fit
        return Fit(self.examples, embedder) if self.examples else None

    def stored_fit(self, stored: StoredFit, embedder: Embedder) -> Fit | None:
        """Return the stored fit, if it has every example.

        At a start, it may lack as many as if the process had never stopped. This blocks.
        """
        fit = unpack(stored, self.examples, embedder)
        view = ModelSnapshot(self.examples, fit)
        return None if (view.has_changed if self._fit else view.has_outgrown_fit) else fit

    def classify(self, texts: Sequence[str], vectors: Vectors) -> list[Prediction]:
        if self._classifier is None:
            return [UNTRAINED] * len(texts)
        return self._classifier.classify(texts, vectors)
