"""`deskhand import`."""

from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from deskhand.cli.database import opened
from deskhand.contracts.documents import Article, Document, PastTicket
from deskhand.importer import BadFile, read_documents
from deskhand.search.embedder import Embedder
from deskhand.search.entries import embed_documents
from deskhand.settings import load_settings
from deskhand.store.documents import Collection

_KINDS: dict[str, type[Document]] = {kind.collection: kind for kind in (Article, PastTicket)}


async def import_file(name: str, path: Path, *, data_dir: Path | None) -> None:
    """Store the whole file or none of it.

    The vectors are stored first, so that running agents have only to index what arrives.
    """
    settings = load_settings(data_dir=data_dir)
    try:
        documents, ignored = read_documents(path, _KINDS[name])
    except BadFile as error:
        raise BadFile(f"{error}\nNothing was imported.") from None
    async with opened(settings) as database:
        collection = Collection(database, _KINDS[name])
        with Progress(console=Console(stderr=True), transient=True) as progress:
            bar = progress.add_task("Embedding", total=len(documents))
            async for _ in embed_documents(collection, Embedder(settings.embedding), documents):
                progress.advance(bar)
        stored = await collection.put(documents)
    counts = ", ".join(f"{count:,} {what}" for what, count in stored._asdict().items())
    print(f"{name}: {counts}")
    if ignored:
        print(f"Fields that Deskhand does not use: {', '.join(sorted(ignored))}")
