"""Takes a data set's cases through a sandbox, a wave at a time."""

import asyncio
import random
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import batched
from typing import NamedTuple

from rich.progress import Progress

from deskhand.cli.evaluation.dataset import Dataset, as_request
from deskhand.cli.evaluation.results import CaseResult
from deskhand.cli.evaluation.sandbox import UNTIL_AT_REST, start_sandbox
from deskhand.cli.evaluation.simulated_reviewer import review
from deskhand.contracts.base import Contract
from deskhand.contracts.documents import Article, Order, PastTicket
from deskhand.features.autonomy.report import AutonomyReport, autonomy_report
from deskhand.features.search.entries import embed_documents
from deskhand.features.search.gaps import Gaps, find_gaps
from deskhand.infra.settings import Settings
from deskhand.infra.store.documents import Collection
from deskhand.shell import Runtime, Service

TOP_GAPS = 5


class RunOptions(Contract):
    reviewer: bool
    learning: bool
    """Whether the agents learn from the reviews. Autonomy is earned from them either way."""
    seed: int | None
    """Of the shuffle. Null keeps the order of the file."""
    wave: int
    """How many cases arrive at once, and are scored before the first of them is reviewed."""


class Run(NamedTuple):
    results: Sequence[CaseResult]
    """In order of arrival."""
    reviews: int
    standing: AutonomyReport
    gaps: Gaps

    def warnings(self) -> Iterator[str]:
        if unjudged := sum(result.alone and result.right is None for result in self.results):
            yield (
                "Cases that were answered alone but cannot be judged, and so are left out of the "
                f"error: {unjudged:,}. Give them `articles` to expect."
            )
        if worded := sum(not result.quoted for result in self.results):
            yield (
                f"Drafts that a model or your own agent worded: {worded:,}. Cases judge only the "
                "article, so the figures assume that people would approve the wording."
            )


async def run_cases(
    dataset: Dataset,
    options: RunOptions,
    settings: Settings,
    services: Sequence[type[Service]],
    progress: Progress,
) -> Run:
    """Send the cases through a sandbox, with the simulated reviewer if it is wanted."""
    cases = list(dataset.cases)
    if options.seed is not None:
        random.Random(options.seed).shuffle(cases)
    articles = {article.id: article for article in dataset.articles}
    settings = settings.model_copy(update={"learn_from_reviews": options.learning})
    results: list[CaseResult] = []
    reviews = 0
    populate = partial(_populate, dataset, progress)
    async with start_sandbox(settings, services, populate=populate) as sandbox:
        ticket_service = sandbox.ticket_service
        bar = progress.add_task("Cases", total=len(cases))
        for wave in batched(cases, options.wave, strict=False):
            await sandbox.catch_up()
            tickets = await asyncio.gather(
                *(
                    ticket_service.open(as_request(case), key=None, wait=UNTIL_AT_REST)
                    for case in wave
                )
            )
            scored = list(map(CaseResult.of, wave, tickets, strict=False))
            decisions = [
                ticket_service.decide(ticket.id, decision, wait=UNTIL_AT_REST)
                for ticket, result in zip(tickets, scored, strict=True)
                if options.reviewer and (decision := review(result, articles))
            ]
            await asyncio.gather(*decisions)
            results += scored
            reviews += len(decisions)
            progress.advance(bar, len(wave))
        bar = progress.add_task("Gaps", total=1)
        database, embedder = sandbox.runtime.database, await sandbox.runtime.embedder()
        gaps = await find_gaps(database, embedder, last=len(cases), top=TOP_GAPS)
        progress.advance(bar)
        return Run(results, reviews, await autonomy_report(database, settings), gaps)


async def _populate(dataset: Dataset, progress: Progress, runtime: Runtime) -> None:
    """Store and embed the documents. The agents would embed them too, but show no progress."""
    embedder = await runtime.embedder()
    bar = progress.add_task("Embedding", total=len(dataset.articles) + len(dataset.history))
    for kind, documents in ((Article, dataset.articles), (PastTicket, dataset.history)):
        collection = Collection(runtime.database, kind)
        async for _ in embed_documents(collection, embedder, documents):
            progress.advance(bar)
        await collection.put(documents)
    await Collection(runtime.database, Order).put(dataset.orders)
