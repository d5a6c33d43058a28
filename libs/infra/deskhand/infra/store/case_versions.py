"""The versions of the articles that stood when a labelled case was first supplied.

A case names an article, but says nothing of its text, so it can vouch for no later version. The
rows go by the case's wording and labels: to store it again, under any id or date, changes nothing.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import batched

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.documents import Article, Case
from deskhand.contracts.ids import derive_id
from deskhand.infra.store.database import Database
from deskhand.infra.store.tables.content import documents

COLLECTION = "case_versions"
MOST_VERSIONS = 100
BATCH = 1_000


async def note_versions(
    database: Database, connection: AsyncConnection, cases: Sequence[Case]
) -> None:
    """Record the expected articles' versions for each case that has no record yet."""
    query = select(documents.c.content).where(
        documents.c.collection == Article.collection, documents.c.content.is_not(None)
    )
    named = {key for case in cases for key in case.expect.articles}
    if len(named) <= BATCH and all(case.expect.judges("articles") for case in cases):
        query = query.where(database.among(documents.c.id, named))
    by_id, by_intent = {}, defaultdict[str | None, list[str]](list)
    for article in map(Article.model_validate_json, filter(None, await connection.scalars(query))):
        by_id[article.id] = article.version
        for intent in article.intents:
            by_intent[intent].append(by_id[article.id])

    def row(case: Case) -> dict[str, object]:
        versions = by_intent[case.expect.intent][:MOST_VERSIONS]
        if case.expect.judges("articles"):
            versions = [by_id[key] for key in case.expect.articles if key in by_id]
        content = json.dumps(versions)
        return {"collection": COLLECTION, "id": _key(case), "revision": 0, "content": content}

    for batch in batched(map(row, cases), BATCH, strict=False):
        await connection.execute(database.insert(documents).on_conflict_do_nothing(), batch)


async def noted_versions(database: Database, case: Case) -> tuple[str, ...]:
    """Return the versions that this case can vouch for."""
    query = select(documents.c.content).where(
        documents.c.collection == COLLECTION, documents.c.id == _key(case)
    )
    async with database.read() as connection:
        return tuple(json.loads(await connection.scalar(query) or "[]"))


def _key(case: Case) -> str:
    return derive_id(case.text, case.expect.intent, *case.expect.articles)
