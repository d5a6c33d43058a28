"""People's changes to single documents. Each commits with the record of who made it."""

from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.documents import Article, Document
from deskhand.features.accounts import AuditLog
from deskhand.infra.store import Database
from deskhand.infra.store.articles import Articles
from deskhand.infra.store.documents import Collection
from deskhand.infra.store.tables.content import documents


class DocumentEditor:
    """Writes and deletes single documents.

    What changes nothing leaves no entry in the audit log.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._audit = AuditLog(database)

    async def put(self, document: Document, *, by: str) -> bool:
        """Store a document, and return whether it is new."""
        async with self._database.transaction() as connection:
            return await self._write(connection, document, by)

    async def replace(self, article: Article, *, seen: str, by: str) -> None:
        """Store an edited article.

        Raises EditedMeanwhile unless `seen` is the `version` of what has its id.
        """
        async with self._database.transaction() as connection:
            await Articles(self._database).lock_for(connection, article, seen=seen)
            await self._write(connection, article, by)

    async def delete(self, kind: type[Document], document_id: str, *, by: str) -> bool:
        """Delete a document, or return False if there was none."""
        chosen, action = documents.c.id == document_id, f"{kind.collection}.delete"
        async with self._database.transaction() as connection:
            if removed := await Collection(self._database, kind).remove(connection, chosen):
                await self._audit.record(by, action, document_id, connection=connection)
        return removed > 0

    async def _write(self, connection: AsyncConnection, document: Document, by: str) -> bool:
        """Store and audit a document, and return whether it is new.

        An article that does not set its audience keeps the stored one.
        """
        keep = ("audience",) if isinstance(document, Article) else ()
        collection = Collection(self._database, type(document))
        stored = await collection.write(connection, [document], keep=keep)
        if not stored.unchanged:
            action = f"{document.collection}.{'add' if stored.added else 'change'}"
            await self._audit.record(by, action, document.id, connection=connection)
        return stored.added > 0
