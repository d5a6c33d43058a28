"""Sentence embeddings, from a local model or from a server."""

from collections.abc import Sequence

import numpy as np

from deskhand.contracts.facts import Embedding
from deskhand.contracts.ids import derive_id
from deskhand.infra.embeddings.local_model import LocalModel
from deskhand.infra.embeddings.remote_model import RemoteModel
from deskhand.infra.embeddings.vectors import Vectors
from deskhand.infra.settings import EmbeddingSettings


class Embedder:
    """Turns texts into vectors. It blocks while it works, and may be shared between threads."""

    def __init__(self, settings: EmbeddingSettings) -> None:
        """Load the model. Raises SetupError, which says what to change."""
        self._model = RemoteModel(settings) if settings.base_url else LocalModel(settings)
        self.dimensions = self._model.dimensions
        self.identity = derive_id(self._model.identity, settings.max_characters)[:16]

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a vector per text, and never a stand-in for one. Raises EndpointFailed."""
        return self._model.embed(texts)

    def pack(self, vector: Vectors) -> Embedding:
        """Return a vector in the form that messages carry."""
        return Embedding(model=self.identity, vector=vector.astype("<f2").tobytes())

    def reuse(self, texts: Sequence[str], embeddings: Sequence[Embedding | None]) -> Vectors:
        """Return a vector per text, and embed only those with no `Embedding` from this model."""
        vectors = np.zeros((len(texts), self.dimensions), np.float32)
        missing = []
        for row, embedding in enumerate(embeddings):
            if embedding and embedding.model == self.identity:
                vectors[row] = np.frombuffer(embedding.vector, "<f2")
            else:
                missing.append(row)
        if missing:
            vectors[missing] = self.embed([texts[row] for row in missing])
        return vectors
