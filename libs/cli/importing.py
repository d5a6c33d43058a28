"""`deskhand import`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from rich.progress import Progress
from typer import echo

from deskhand.cli.database import opened
from deskhand.cli.terminal import progress_bars
from deskhand.contracts.documents import Article, Case, Document, Order, PastTicket
from deskhand.demo.state import holds_demo
from deskhand.importer import BadFile, BadRows, Options, Reading, read_documents
from deskhand.importer.rows import listed
from deskhand.settings import Settings, load_settings
from deskhand.store.documents import Collection

_KINDS: dict[str, type[Document]] = {
    kind.collection: kind for kind in (Article, PastTicket, Order, Case)
}


async def import_path(name: str, path: Path, options: Options, *, data_dir: Path | None) -> None:
    """Store everything that was read, or nothing.

    The vectors are stored first, so that running agents have only to index what arrives.
    """
    settings, kind = load_settings(data_dir=data_dir), _KINDS[name]
    reading = _read(path, kind, options)
    documents = reading.documents
    for line in (*reading.notes, *(f"Skipped: {problem}" for problem in reading.skipped)):
        echo(line, err=True)
    async with opened(settings) as database:
        collection = Collection(database, kind)
        with progress_bars() as progress:
            if kind in (Article, PastTicket):
                await _embed(collection, documents, settings, progress)
            progress.add_task("Storing", total=None)
            if kind is Case:
                documents = await _keep_dates(collection, documents)
            stored = await collection.put(documents)
        if await holds_demo(database):
            echo("The demo is in this database too. A start without --demo removes it.", err=True)
    counts = stored._asdict() | ({"skipped": len(reading.skipped)} if reading.skipped else {})
    echo(f"{name}: {', '.join(f'{count:,} {what}' for what, count in counts.items())}")
    if reading.ignored_fields:
        echo(f"Fields that Deskhand does not use: {listed(sorted(reading.ignored_fields))}")


def _read(path: Path, kind: type[Document], options: Options) -> Reading[Document]:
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
    from deskhand.search.embedder import Embedder
    from deskhand.search.entries import embed_documents

    bar = progress.add_task("Embedding", total=len(documents))
    async for _ in embed_documents(collection, Embedder(settings.embedding), documents):
        progress.advance(bar)


async def _keep_dates(collection: Collection[Document], cases: list[Document]) -> list[Document]:
    """A case with no date keeps that of its first import, so that a repeat makes it no fresher."""
    known = (await collection.changes(since=0)).documents
    return [
        case.model_copy(update={"written_at": old.written_at})
        if isinstance(old := known.get(case.id), Case) and "written_at" not in case.model_fields_set
        else case
        for case in cases
    ]
