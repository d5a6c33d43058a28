"""Collections of documents, with a feed of their changes."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import batched
from typing import NamedTuple

from sqlalchemy import ColumnElement, bindparam, delete, func, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.documents import Case, Document
from deskhand.contracts.ids import derive_id
from deskhand.infra.store.case_versions import note_versions
from deskhand.infra.store.database import Database
from deskhand.infra.store.tables.content import collections, documents, vectors

BATCH_SIZE = 1_000
OVERHAUL_SHARE = 0.2
OVERHAUL_SIZE = 10


class Stored(NamedTuple):
    """How many documents a write added, changed and left as they were."""

    added: int
    changed: int
    unchanged: int


class Changes[D: Document](NamedTuple):
    """The documents that changed, up to `revision`."""

    revision: int
    documents: Mapping[str, D | None]
    """By id. None was deleted."""


class CachedVectors(NamedTuple):
    """A document's stored embeddings."""

    digest: str
    """Of the model and the texts that the vectors were made from."""
    matrix: bytes


def pseudonym(customer_id: str) -> str:
    """Return what stands for a customer where the id itself must not stay."""
    return derive_id("customer", customer_id)


class Collection[D: Document]:
    """The stored documents of one kind."""

    def __init__(self, database: Database, kind: type[D]) -> None:
        self._database = database
        self._kind = kind
        self._name = kind.collection
        self._ours = documents.c.collection == self._name
        self._live = self._ours & documents.c.content.is_not(None)

    async def get(self, document_id: str) -> D | None:
        query = select(documents.c.content).where(self._live, documents.c.id == document_id)
        async with self._database.read() as connection:
            content = await connection.scalar(query)
        return self._kind.model_validate_json(content) if content else None

    async def read(self, connection: AsyncConnection, ids: Iterable[str]) -> list[D]:
        """Return those that exist, within the caller's transaction."""
        wanted = self._database.among(documents.c.id, ids)
        contents = await connection.scalars(select(documents.c.content).where(self._live, wanted))
        return [self._kind.model_validate_json(content) for content in contents]

    async def find_all(self, ids: Iterable[str]) -> dict[str, D | None]:
        """Return those that were ever stored, by id. None was deleted."""
        query = select(documents).where(self._ours, self._database.among(documents.c.id, ids))
        async with self._database.read() as connection:
            rows = await connection.execute(query)
        return {row.id: row.content and self._kind.model_validate_json(row.content) for row in rows}

    async def page(self, *, after: str | None, limit: int) -> list[D]:
        """Return a page of documents, in order of id."""
        query = select(documents.c.content).where(self._live, documents.c.id > (after or ""))
        async with self._database.read() as connection:
            contents = await connection.scalars(query.order_by(documents.c.id).limit(limit))
        return [self._kind.model_validate_json(content) for content in contents]

    async def owned_by(self, customer_id: str) -> list[D]:
        query = select(documents.c.content).where(self._live, documents.c.owner == customer_id)
        async with self._database.read() as connection:
            contents = await connection.scalars(query)
        return [self._kind.model_validate_json(content) for content in contents]

    async def put(
        self, items: Sequence[D], *, replace: bool = True, keep: Sequence[str] = ()
    ) -> Stored:
        """Store all or none. Without `replace`, ids that were ever used are left as they are.

        A field in `keep` that an item does not set keeps its stored value.
        """
        async with self._database.transaction() as connection:
            stored = await self.write(connection, items, replace=replace, keep=keep)
            if (fresh := stored.added + stored.changed) >= OVERHAUL_SIZE:
                total = await connection.scalar(select(func.count()).where(self._live)) or 0
                if fresh > OVERHAUL_SHARE * total:
                    await self.begin_generation(connection)
        return stored

    async def write(
        self,
        connection: AsyncConnection,
        items: Sequence[D],
        *,
        replace: bool = True,
        keep: Sequence[str] = (),
    ) -> Stored:
        """Store as `put` does, but within the caller's transaction, and begin no new generation."""
        upsert = self._database.upsert(documents, "revision", "content", "owner")
        revision = await next_revision(self._database, connection, self._name)
        shared = {"collection": self._name, "revision": revision}
        added = changed = 0
        for chunk in batched(items, BATCH_SIZE, strict=False):
            new = {item.id: item for item in chunk}
            query = select(documents.c.id, documents.c.content).where(
                self._ours, self._database.among(documents.c.id, new)
            )
            old = {row.id: row.content for row in await connection.execute(query)}
            rows = [
                {**shared, "id": key, "content": content, "owner": item.owner}
                for key, item in new.items()
                if (replace or key not in old)
                and (content := self._new_content(item, old.get(key), keep))
            ]
            if rows:
                await connection.execute(upsert, rows)
            replaced = sum(old.get(row["id"]) is not None for row in rows)
            added, changed = added + len(rows) - replaced, changed + replaced
        if cases := [item for item in items if isinstance(item, Case)]:
            await note_versions(self._database, connection, cases)
        return Stored(added, changed, len(items) - added - changed)

    def _new_content(self, item: D, stored: str | None, keep: Sequence[str]) -> str | None:
        """Return what to store, or None if `stored` says the same, if only by its defaults."""
        if (content := item.model_dump_json()) == stored:
            return None
        if stored is None:
            return content
        old = self._kind.model_validate_json(stored)
        kept = {field: getattr(old, field) for field in keep if field not in item.model_fields_set}
        content = item.model_copy(update=kept).model_dump_json()
        return None if content == old.model_dump_json() else content

    async def generation(self) -> int:
        """Return how often one `put` has changed so much that its learners are new models."""
        query = select(collections.c.generation).where(collections.c.name == self._name)
        async with self._database.read() as connection:
            return await connection.scalar(query) or 0

    async def begin_generation(self, connection: AsyncConnection) -> None:
        ours = update(collections).where(collections.c.name == self._name)
        await connection.execute(ours.values(generation=collections.c.generation + 1))

    async def remove(
        self, connection: AsyncConnection, chosen: ColumnElement[bool], *, under: str | None = None
    ) -> int:
        """Delete these within the caller's transaction, and return how many there were.

        Each leaves its id, filed `under` a pseudonym: by default, its owner's.
        """
        query = select(documents.c.id, documents.c.owner).where(self._live, chosen)
        if not (found := (await connection.execute(query)).all()):
            return 0
        revision = await next_revision(self._database, connection, self._name)
        tombstone = update(documents).where(self._ours, documents.c.id == bindparam("gone"))
        rows = [
            {"gone": key, "owner": under or (owner and pseudonym(owner))} for key, owner in found
        ]
        await connection.execute(tombstone.values(content=None, revision=revision), rows)
        forget = delete(vectors).where(
            vectors.c.collection == self._name, vectors.c.id == bindparam("gone")
        )
        await connection.execute(forget, [{"gone": key} for key, _ in found])
        return len(found)

    async def deleted_under(self, owner_pseudonym: str) -> set[str]:
        """Return the ids of the deleted documents that are filed under this pseudonym."""
        query = select(documents.c.id).where(
            self._ours, documents.c.owner == owner_pseudonym, documents.c.content.is_(None)
        )
        async with self._database.read() as connection:
            return set(await connection.scalars(query))

    async def changes(self, *, since: int) -> Changes[D]:
        """Return what changed after revision `since`. Zero gives the whole collection."""
        query = select(documents).where(self._ours, documents.c.revision > since)
        async with self._database.read() as connection:
            rows = (await connection.execute(query)).all()
        return Changes(
            max((row.revision for row in rows), default=since),
            {row.id: row.content and self._kind.model_validate_json(row.content) for row in rows},
        )

    async def changed(self, *, since: int) -> dict[str, int]:
        """Return only the ids of what `changes` would, each with its revision."""
        query = select(documents.c.id, documents.c.revision)
        async with self._database.read() as connection:
            rows = await connection.execute(query.where(self._ours, documents.c.revision > since))
        return {row.id: row.revision for row in rows}

    async def revision(self) -> int:
        query = select(collections.c.revision).where(collections.c.name == self._name)
        async with self._database.read() as connection:
            return await connection.scalar(query) or 0

    async def cached_vectors(self, ids: Sequence[str]) -> dict[str, CachedVectors]:
        query = select(vectors).where(
            vectors.c.collection == self._name, self._database.among(vectors.c.id, ids)
        )
        async with self._database.read() as connection:
            rows = await connection.execute(query)
        return {row.id: CachedVectors(row.digest, row.matrix) for row in rows}

    async def cache_vectors(self, entries: Mapping[str, CachedVectors]) -> None:
        upsert = self._database.upsert(vectors, "digest", "matrix")
        rows = [
            {"collection": self._name, "id": key, **entries[key]._asdict()}
            for key in sorted(entries)
        ]
        async with self._database.transaction() as connection:
            await connection.execute(upsert, rows)


async def next_revision(database: Database, connection: AsyncConnection, name: str) -> int:
    """Increase the revision of `name`, and return it.

    The row stays locked until the commit, so revisions become visible in order.
    """
    bump = (
        database.insert(collections)
        .values(name=name, revision=1)
        .on_conflict_do_update(
            index_elements=collections.primary_key,
            set_={"revision": collections.c.revision + 1},
        )
    )
    return int((await connection.execute(bump.returning(collections.c.revision))).scalar_one())
