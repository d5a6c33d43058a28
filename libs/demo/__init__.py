"""Brightwire, a model-written electronics shop with an IT desk, in English and Chinese."""

from pathlib import Path

from deskhand.contracts.documents import Article, PastTicket
from deskhand.importer import read_documents
from deskhand.store import Database
from deskhand.store.documents import Collection

FOLDER = Path(__file__).parent


async def load_demo(database: Database) -> None:
    """Add the demo's documents, leaving any that the user has changed or deleted as they are."""
    for kind in (Article, PastTicket):
        documents = read_documents(FOLDER / f"{kind.collection}.jsonl", kind).documents
        await Collection(database, kind).put(documents, replace=False)
