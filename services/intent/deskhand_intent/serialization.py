"""Stores a fit as plain arrays, for other replicas and later starts. Nothing in them is run."""

import inspect
import json
from collections.abc import Mapping
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile
from zlib import error as BadCompression  # noqa: N812

import numpy as np
import structlog

from deskhand.contracts.ids import derive_id
from deskhand.contracts.version import __version__
from deskhand.features.search import weights
from deskhand.features.search.weights import TermWeights
from deskhand.infra.embeddings.embedder import Embedder
from deskhand.infra.store.fitted_models import StoredFit
from deskhand.language import terms
from deskhand_intent.calibration import Calibration
from deskhand_intent.features import TextFeatures
from deskhand_intent.fit import Example, Fit, Parameters
from deskhand_intent.linear import LinearSvm
from deskhand_intent.model import IntentModel

MAX_BYTES = 256 * 2**20
"""Bytes of weights. More would hold up the database for too long."""

log = structlog.get_logger()


def pack(fit: Fit, embedder: Embedder) -> StoredFit | None:
    """Serialise a fit, or return None if it is too large to store. This blocks."""
    wording, model, calibrations = fit.parameters
    if model.wording.weights.nbytes > MAX_BYTES:
        return None
    file = BytesIO()
    np.savez_compressed(
        file,
        allow_pickle=False,
        ids=np.frombuffer(json.dumps([*fit.source]).encode(), np.uint8),
        idf=[part.idf for part in wording.weights],
        seen=wording.seen,
        wording_weights=model.wording.weights,
        wording_bias=model.wording.bias,
        meaning_weights=model.meaning.weights,
        meaning_bias=model.meaning.bias,
        blends=[calibration.blend for calibration in calibrations],
        familiarities=[calibration.familiarity for calibration in calibrations],
    )
    return StoredFit(_digest(fit.source, embedder), file.getvalue())


def unpack(stored: StoredFit, examples: Mapping[str, Example], embedder: Embedder) -> Fit | None:
    """Load a fit, if this code and embedder made it from some of these examples. This blocks."""
    try:
        with np.load(BytesIO(stored.arrays), allow_pickle=False) as arrays:
            ids = json.loads(arrays["ids"].tobytes())
            source = {key: examples[key] for key in ids if key in examples}
            if _digest(source, embedder) != stored.digest:
                return None
            return Fit(source, embedder, _parameters(arrays))
    except (BadCompression, BadZipFile, EOFError, KeyError, ValueError) as error:
        log.warning("the stored intent model is unreadable, and is fitted anew", error=str(error))
        return None


def _parameters(arrays: Mapping[str, Any]) -> Parameters:
    calibrations = zip(arrays["blends"].tolist(), arrays["familiarities"].tolist(), strict=True)
    return Parameters(
        TextFeatures([TermWeights(idf) for idf in arrays["idf"]], arrays["seen"]),
        IntentModel(
            LinearSvm(arrays["wording_weights"], arrays["wording_bias"]),
            LinearSvm(arrays["meaning_weights"], arrays["meaning_bias"]),
        ),
        [Calibration(tuple(blend), tuple(familiarity)) for blend, familiarity in calibrations],
    )


def _digest(examples: Mapping[str, Example], embedder: Embedder) -> str:
    taught = [(key, e.document.intent, e.texts) for key, e in examples.items()]
    return derive_id(_code_digest(), embedder.identity, json.dumps(taught))


@cache
def _code_digest() -> str:
    """Hash the version and the source, because a checkout changes while its version does not."""
    ours = (path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("*.py")))
    return derive_id(__version__, *ours, *map(inspect.getsource, (terms, weights)))
