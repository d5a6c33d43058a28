"""Groups similar questions, and names each group by its terms."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

from deskhand.infra.embeddings.embedder import Embedder
from deskhand.infra.embeddings.vectors import Vectors, readable
from deskhand.language.terms import HAN, search_terms, words

MIN_SIMILARITY = 0.3
"""Groups are joined while their texts have this similarity, on average."""
LEXICAL_WEIGHT = 0.4
TERMS = 5
OVERLAP_SHARE = 0.75

_PAIR = re.compile(f"[{HAN}]{{2}}")
_WORD = re.compile(f"[{HAN}]+|[^\\W_{HAN}]+")


class Group(NamedTuple):
    rows: list[int]
    """The positions of its texts, the most typical first."""
    terms: tuple[str, ...]


def largest_groups(texts: Sequence[str], embedder: Embedder, *, top: int) -> list[Group]:
    """Return the largest groups of two texts or more, by average linkage.

    Blocks while it computes.
    """
    similarity = _similarity(texts, embedder.embed(texts))
    tree = linkage(squareform(1 - similarity, checks=False), "average")
    labels = fcluster(tree, 1 - MIN_SIMILARITY, "distance")
    everywhere = Counter(term for text in texts for term in set(words(text)))
    groups = []
    for label, size in Counter(labels).most_common(top):
        if size > 1:
            rows = np.flatnonzero(labels == label)
            typical = rows[np.argsort(-similarity[np.ix_(rows, rows)].sum(axis=1), kind="stable")]
            terms = _key_terms([texts[row] for row in rows.tolist()], everywhere)
            groups.append(Group(typical.tolist(), terms))
    return groups


def _similarity(texts: Sequence[str], vectors: Vectors) -> Vectors:
    """Return the similarity of each pair, by words alone where the model cannot read a text.

    The square root brings the words' cosine to about the range of the two together. With a higher
    root, one shared Chinese character would make two short questions alike.
    """
    # With the whole text as one more term, no text is without any.
    weigh = TfidfVectorizer(
        analyzer=lambda text: search_terms(text) or [text], sublinear_tf=True, dtype=np.float32
    )
    terms = weigh.fit_transform(texts)
    lexical = (terms @ terms.T).toarray()
    hybrid = LEXICAL_WEIGHT * lexical + (1 - LEXICAL_WEIGHT) * (vectors @ vectors.T)
    both_read = np.outer(readable(vectors), readable(vectors))
    similarity: Vectors = np.where(both_read, hybrid, np.sqrt(lexical)).clip(0, 1)
    return similarity


def _key_terms(texts: Sequence[str], everywhere: Counter[str]) -> tuple[str, ...]:
    """Return the terms that are common here and rare elsewhere, as customers spell them."""
    here = Counter(term for text in texts for term in dict.fromkeys(words(text)))
    shared = [term for term, count in here.items() if count > 1]
    shared.sort(key=lambda term: -(here[term] ** 2) / everywhere[term] ** 0.5)
    written = Counter(word for text in texts for word in _WORD.findall(text.casefold()))
    spelling = {
        stems[0]: word
        for word, _ in reversed(written.most_common())
        if word.isascii() and len(stems := words(word)) == 1
    }
    terms: list[str] = []
    for term in (spelling.get(stem, stem) for stem in shared):
        if len(terms) < TERMS and len(term) > 1 and term not in ENGLISH_STOP_WORDS:
            terms = _with_pair(terms, term, texts) if _PAIR.fullmatch(term) else [*terms, term]
    return tuple(terms)


def _with_pair(terms: list[str], pair: str, texts: Sequence[str]) -> list[str]:
    """Add two Chinese characters to the terms.

    If they mostly overlap a term, they either complete it or are no word.
    优惠 and 惠券 make 优惠券, but 机连 adds nothing to 耳机.
    """

    def mostly(part: str, whole: str) -> bool:
        return sum(whole in text for text in texts) >= OVERLAP_SHARE * sum(
            part in text for text in texts
        )

    for term in terms:
        for whole in (term, term + pair[1], pair[0] + term):
            if pair in whole and mostly(pair, whole):
                return [whole if t == term and mostly(term, whole) else t for t in terms]
    return [*terms, pair]
