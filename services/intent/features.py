"""An inquiry's wording as a sparse vector."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from deskhand.language.terms import tokens

WORDS_FROM = 2_000
SPELLING_FROM = 120
"""Character n-grams forgive typos, but are many. The opening says most, so only it gets them."""


class Wording:
    """Words, pairs of words and character n-grams. In Chinese, a character counts as a word."""

    def __init__(self) -> None:
        options = {"sublinear_tf": True, "dtype": np.float32}
        self._parts = (
            TfidfVectorizer(analyzer=_words_and_pairs, **options),
            TfidfVectorizer(
                analyzer="char_wb", ngram_range=(2, 5), preprocessor=_opening, **options
            ),
        )

    def learn(self, texts: Sequence[str]) -> sparse.csr_matrix:
        return _side_by_side([part.fit_transform(texts) for part in self._parts])

    def of(self, texts: Sequence[str]) -> sparse.csr_matrix:
        return _side_by_side([part.transform(texts) for part in self._parts])


def _words_and_pairs(text: str) -> list[str]:
    found = tokens(text[:WORDS_FROM]) or [""]
    return found + [f"{first} {second}" for first, second in pairwise(found)]


def _opening(text: str) -> str:
    return text[:SPELLING_FROM].casefold()


def _side_by_side(parts: Sequence[sparse.csr_matrix]) -> sparse.csr_matrix:
    return sparse.hstack(parts, format="csr") / len(parts) ** 0.5
