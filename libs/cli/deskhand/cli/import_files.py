"""`deskhand import`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import cast

from rich.progress import Progress
from typer import echo

from deskhand.cli.database import migrated_database
from deskhand.cli.terminal import progress_bars
from deskhand.contracts.documents import Article, Case, Document, Order, PastTicket
from deskhand.features.controls.article_import import import_articles
from deskhand.features.controls.article_versions import match_versions
from deskhand.features.demo.state import holds_demo
from deskhand.features.importer import BadFile, BadRows, ImportResult, Options, read_documents
from deskhand.features.importer.rows import listed
from deskhand.infra.settings import Settings, load_settings
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection, Stored

_KINDS: dict[str, type[Document]] = {
    kind.collection: kind for kind in (Article, PastTicket, Order, Case)
}


async def import_path(name: str, path: Path, options: Options, *, data_dir: Path | None) -> None:
    """Store everything that was read, or nothing.

    The vectors are stored first, so that running agents have only to index what arrives.
    """
    settings, kind = load_settings(data_dir=data_dir), _KINDS[name]
    reading = _read(path, kind, options)
    for line in (*reading.notes, *(f"Skipped: {problem}" for problem in reading.skipped)):
        echo(line, err=True)
    async with migrated_database(settings) as database:
        collection = Collection(database, kind)
        if reading.unidentified:
            reading = await _with_stored_ids(database, reading)
        with progress_bars() as progress:
            if kind in (Article, PastTicket):
                await _embed(collection, reading.documents, settings, progress)
            progress.add_task("Storing", total=None)
            stored, notes = await _store(database, kind, reading)
        if await holds_demo(database):
            echo("The demo is in this database too. A start without --demo removes it.", err=True)
    for line in notes:
        echo(line, err=True)
    counts = stored._asdict() | ({"skipped": len(reading.skipped)} if reading.skipped else {})
    echo(f"{name}: {', '.join(f'{count:,} {what}' for what, count in counts.items())}")
    if reading.ignored_fields:
        echo(f"Fields that Deskhand does not use: {listed(sorted(reading.ignored_fields))}")


async def _with_stored_ids(
    database: Database, reading: ImportResult[Document]
) -> ImportResult[Document]:
    articles = cast(list[Article], reading.documents)
    try:
        matched = await match_versions(database, articles, reading.withheld, reading.unidentified)
    except BadFile as error:
        raise BadFile(f"{error}\nNothing was imported.") from None
    for line in matched.notes:
        echo(line, err=True)
    return reading._replace(documents=[*matched.articles], withheld=matched.withheld)


async def _store(
    database: Database, kind: type[Document], reading: ImportResult[Document]
) -> tuple[Stored, list[str]]:
    """Store the documents, and return the counts and notes for the user.

    A case with no date keeps that of its first import, so that a repeat makes it no fresher.
    """
    if kind is Article:
        articles = cast(list[Article], reading.documents)
        return await import_articles(database, articles, reading.withheld)
    keep = ("written_at",) if kind is Case else ()
    return await Collection(database, kind).put(reading.documents, keep=keep), []


def _read(path: Path, kind: type[Document], options: Options) -> ImportResult[Document]:
    try:
        with progress_bars() as progress:
            return read_documents(
                path, kind, options, track=partial(progress.track, description="Reading")
            )
    except BadFile as error:
        outcome = "Nothing was imported."
        if isinstance(error, BadRows) and error.good:
            outcome += f" Add --skip-bad to import the {error.good:,} without a problem."
        raise BadFile(f"{error}\n{outcome}") from None


async def _embed(
    collection: Collection[Document],
    documents: Sequence[Document],
    settings: Settings,
    progress: Progress,
) -> None:
    from deskhand.features.search.entries import embed_documents
    from deskhand.infra.embeddings.embedder import Embedder

    bar = progress.add_task("Embedding", total=len(documents))
    async for _ in embed_documents(collection, Embedder(settings.embedding), documents):
        progress.advance(bar)
