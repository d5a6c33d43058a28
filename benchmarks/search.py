"""Times search among 10,000 and 100,000 past tickets, and as many passages of articles.

No public set is that large, so the documents are made from the past tickets in DIR/history.jsonl.
Each text joins two of them, the second drawn from the 100 most like the first. Its vector is the
normalised sum of theirs, which saves embedding it. An article is ten such texts, whose first halves
are the same. The queries are other past tickets of the set, as they were written.

Recall and confidence are compared with those of the same search when it scores every document.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import batched
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from deskhand.contracts.documents import Article, PastTicket
from deskhand.contracts.ids import derive_id
from deskhand.features.search import large_segment
from deskhand.features.search.change_feed import Update
from deskhand.features.search.entries import IndexEntry
from deskhand.features.search.index import Index
from deskhand.features.search.ranking import top_k
from deskhand.infra.embeddings.embedder import Embedder
from deskhand.infra.embeddings.vectors import Vectors, unit
from deskhand.infra.settings import EmbeddingSettings
from deskhand_history.ticket_index import NEIGHBOURS
from deskhand_knowledge.article_index import ArticleIndex, ArticleQuery
from deskhand_knowledge.precedents import Precedents

SIZES = (10_000, 100_000)
QUERIES = 256
ALIKE = 100
BATCHES = (1, 64)
ROUNDS = 5
PASSAGES = 10


class Texts(NamedTuple):
    texts: Sequence[str]
    vectors: Vectors

    def part(self, start: int, end: int | None = None) -> Texts:
        return Texts(self.texts[start:end], self.vectors[start:end])


class SearchResult(NamedTuple):
    ids: Sequence[str]
    """Of the best five."""
    confidence: float


type Search = Callable[[Texts], list[SearchResult]]


def read(folder: Path, characters: int, cache: Path) -> Texts:
    """Return past tickets in a random order, as many as have about that many characters."""
    lines = (folder / "history.jsonl").read_text("utf-8").removesuffix("\n").split("\n")
    order = np.random.default_rng(0).permutation(len(lines))
    texts = [PastTicket.model_validate_json(lines[line]).text for line in order]
    texts = texts[: np.searchsorted(np.cumsum([len(text) for text in texts]), characters)]
    embedder = Embedder(EmbeddingSettings())
    saved = cache / f"{derive_id(embedder.identity, *texts)}.npy"
    if not saved.exists():
        cache.mkdir(parents=True, exist_ok=True)
        np.save(
            saved, np.vstack([embedder.embed(chunk) for chunk in batched(texts, 256, strict=False)])
        )
    return Texts(texts, np.load(saved))


def synthesise(real: Texts, size: int, passages: int) -> Texts:
    """Return `size` texts, of which so many in a row belong together."""
    random = np.random.default_rng(0)
    blocks = np.array_split(real.vectors, 16)
    alike = np.array([top_k(row, ALIKE) for block in blocks for row in block @ real.vectors.T])
    firsts = np.repeat(random.integers(len(alike), size=size // passages), passages)
    seconds = alike[firsts, random.integers(ALIKE, size=size)]
    pairs = zip(firsts.tolist(), seconds.tolist(), strict=True)
    texts = [f"{real.texts[first]}\n{real.texts[second]}" for first, second in pairs]
    return Texts(texts, unit(real.vectors[firsts] + real.vectors[seconds]))


def past_tickets(made: Texts) -> Search:
    """Return the search of history, and of knowledge's precedents.

    The confidence is the closeness.
    """
    entries = [
        IndexEntry(PastTicket(id=str(number), body="-"), *made.part(number, number + 1))
        for number in range(len(made.texts))
    ]
    index = Index[PastTicket].empty(made.vectors.shape[1]).updated((), entries)
    return lambda queries: [
        SearchResult([match.document.id for match in near[:5]], near[0].closeness)
        for near in index.nearest(*queries, NEIGHBOURS)
    ]


def articles(made: Texts) -> Search:
    """Return the search of knowledge, with no intent or precedent to help it."""
    entries = [
        IndexEntry(Article(id=str(start), title="-", body="-"), *made.part(start, start + PASSAGES))
        for start in range(0, len(made.texts), PASSAGES)
    ]
    dimensions = made.vectors.shape[1]
    library = ArticleIndex(Index.empty(dimensions)).updated(Update({}, entries))
    precedents = Precedents(Index.empty(dimensions))

    def search(queries: Texts) -> list[SearchResult]:
        questions = [ArticleQuery(text, "en", None, 1) for text in queries.texts]
        return [
            SearchResult([hit.id for hit in found.hits], found.hits[0].score)
            for found in library.search(questions, queries.vectors, precedents)
        ]

    return search


def milliseconds(search: Search, queries: Texts, batch: int) -> float:
    """Return the CPU time of one query."""
    started = time.process_time()
    for start in range(0, QUERIES, batch):
        search(queries.part(start, start + batch))
    return (time.process_time() - started) / QUERIES * 1000


def print_times(searches: Sequence[Search], queries: Texts) -> None:
    for batch in BATCHES:
        rounds = [[milliseconds(each, queries, batch) for each in searches] for _ in range(ROUNDS)]
        small, large = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"  {batch} at a time: {small:.2f} ms a query among {SIZES[0]:,}, "
            f"{large:.2f} ms among {SIZES[1]:,}: {large / small:.2f}x"
        )


def print_errors(found: Sequence[SearchResult], exact: Sequence[SearchResult]) -> None:
    pairs = [*zip(found, exact, strict=True)]
    recall = statistics.mean(len({*ours.ids} & {*true.ids}) / 5 for ours, true in pairs)
    print(f"  Recall of the best five among {SIZES[1]:,}: {recall:.1%}")
    moved = [abs(ours.confidence - true.confidence) for ours, true in pairs]
    median, p95, most = np.percentile(moved, [50, 95, 100])
    print(
        f"  Confidence, whose median is {statistics.median(true.confidence for true in exact):.3f},"
        f" moves by {median:.4f} at the median, {p95:.4f} at p95 and {most:.4f} at most"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--characters", type=int, default=2_000_000, help="The most to embed.")
    parser.add_argument(
        "--cache",
        type=Path,
        default=Path(tempfile.gettempdir(), "search-cache"),
        help="A folder that keeps the vectors for the next run. Default: %(default)s",
    )
    options = parser.parse_args()
    real = read(options.folder, options.characters, options.cache)
    if len(real.texts) < 2 * QUERIES:
        parser.error(f"it needs {2 * QUERIES} past tickets or more, and has {len(real.texts)}")
    queries, real = real.part(0, QUERIES), real.part(QUERIES)
    print(f"Each text joins two of {len(real.texts):,} past tickets, and adds their vectors.")
    kinds = ("Past tickets", past_tickets, 1), ("Passages", articles, PASSAGES)
    with threadpool_limits(1):  # as in the services
        for title, build, passages in kinds:
            print(title)
            few, many = (synthesise(real, size, passages) for size in SIZES)
            small, large = build(few), build(many)
            print_times([small, large], queries)
            with patch.object(large_segment, "MANY", SIZES[1] + 1):
                print_errors(large(queries), exact=build(many)(queries))


if __name__ == "__main__":
    main()
