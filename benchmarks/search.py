"""Times search among 10,000 and 100,000 past tickets, and as many passages of articles.

No public set is that large, so the documents are made from the past tickets in DIR/history.jsonl.
Each joins two of them, the second drawn from the 100 most like the first. Its vector is the
normalised sum of theirs, which saves embedding it. An article is ten such texts, whose first halves
are alike. The queries are other past tickets of the set, as they were written.
"""

import argparse
import statistics
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from deskhand.contracts.documents import PastTicket
from deskhand.search.embedder import Embedder
from deskhand.search.entries import Entry
from deskhand.search.index import Index
from deskhand.search.ranking import best
from deskhand.search.vectors import Vectors, unit
from deskhand.settings import EmbeddingSettings
from deskhand.store.documents import chunks

SIZES = (10_000, 100_000)
QUERIES = 256
ALIKE = 100
BATCHES = (1, 64)
ROUNDS = 5
NEAREST = 20


class Texts(NamedTuple):
    texts: Sequence[str]
    vectors: Vectors

    def part(self, start: int, end: int | None = None) -> "Texts":
        return Texts(self.texts[start:end], self.vectors[start:end])


def read(folder: Path, characters: int) -> Texts:
    """Past tickets in a random order, as many as have about that many characters."""
    lines = (folder / "history.jsonl").read_text("utf-8").removesuffix("\n").split("\n")
    order = np.random.default_rng(0).permutation(len(lines))
    texts = [PastTicket.model_validate_json(lines[line]).text for line in order]
    texts = texts[: np.searchsorted(np.cumsum([len(text) for text in texts]), characters)]
    embedder = Embedder(EmbeddingSettings())
    return Texts(texts, np.vstack([embedder.embed(chunk) for chunk in chunks(texts, 256)]))


def made_from(real: Texts, size: int, passages: int) -> Index[PastTicket]:
    """An index of `size` texts, with that many `passages` to a document."""
    random = np.random.default_rng(0)
    alike = np.vstack([best(vector[None] @ real.vectors.T, ALIKE) for vector in real.vectors])
    firsts = np.repeat(random.integers(len(alike), size=size // passages), passages)
    seconds = alike[firsts, random.integers(alike.shape[1], size=size)]
    pairs = zip(firsts.tolist(), seconds.tolist(), strict=True)
    texts = (f"{real.texts[first]}\n{real.texts[second]}" for first, second in pairs)
    vectors = unit(real.vectors[firsts] + real.vectors[seconds])
    entries = [
        Entry(PastTicket(id=str(number), body="-"), [*islice(texts, passages)], ours)
        for number, ours in enumerate(vectors.reshape(size // passages, passages, -1))
    ]
    return Index[PastTicket].empty(vectors.shape[1]).updated((), entries)


def recall(index: Index[PastTicket], queries: Texts) -> float:
    """The share of the five found that are as similar as the true fifth, so that ties count."""
    exact = index.similarities(index.queries(*queries))
    fifths = np.partition(exact, -5, axis=1)[:, -5]
    found = [[match.similarity for match in five] for five in index.nearest(*queries, 5)]
    return float(np.mean(found >= fifths[:, None] - 1e-5))


def milliseconds(index: Index[PastTicket], queries: Texts, batch: int) -> float:
    """Of CPU, for each query."""
    count, started = min(QUERIES, 64 * batch), time.process_time()
    for start in range(0, count, batch):
        index.nearest(*queries.part(start, start + batch), NEAREST)
    return (time.process_time() - started) / count * 1000


def compare(title: str, indexes: Sequence[Index[PastTicket]], queries: Texts) -> None:
    for batch in BATCHES:
        rounds = [[milliseconds(index, queries, batch) for index in indexes] for _ in range(ROUNDS)]
        small, large = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"{title}, {batch} at a time: {small:.2f} ms a query among {SIZES[0]:,}, "
            f"{large:.2f} ms among {SIZES[1]:,}: {large / small:.2f}x"
        )
    small, large = (recall(index, queries) for index in indexes)
    print(f"{title}, recall of the exact top five: {small:.1%}, {large:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--characters", type=int, default=2_000_000, help="The most to embed.")
    options = parser.parse_args()
    real = read(options.folder, options.characters)
    if len(real.texts) < 2 * QUERIES:
        parser.error(f"it needs {2 * QUERIES} past tickets or more, and has {len(real.texts)}")
    queries, real = real.part(0, QUERIES), real.part(QUERIES)
    print(f"Each text joins two of {len(real.texts):,} past tickets, and adds their vectors.")
    with threadpool_limits(1):  # as in the services
        for title, passages in (("Past tickets", 1), ("Passages", 10)):
            compare(title, [made_from(real, size, passages) for size in SIZES], queries)


if __name__ == "__main__":
    main()
