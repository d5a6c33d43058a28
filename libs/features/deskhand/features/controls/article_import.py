"""Stores articles that were read from files, for `deskhand import` and the console's upload."""

from collections.abc import Sequence

from deskhand.contracts.documents import Article, Audience
from deskhand.features.demo.edited import without_demo_settings
from deskhand.features.demo.state import holds_demo
from deskhand.features.importer.rows import listed
from deskhand.infra.store import Database
from deskhand.infra.store.articles import Articles
from deskhand.infra.store.documents import Stored

KEPT = ("url", "intents", "audience")


async def import_articles(
    database: Database, articles: Sequence[Article], withheld: Sequence[str]
) -> tuple[Stored, list[str]]:
    """Store them, keeping the link, intents and audience that a new version leaves out.

    An article whose id is `withheld` becomes internal, also if it has no new version here.
    Returns the counts, and notes for the user.
    """
    collection, new = Articles(database), {article.id: article for article in articles}
    old = {it.id: it for it in await collection.among(sorted({*new, *withheld}))}
    if await holds_demo(database):  # its links and intents are not the user's to inherit
        for key in new.keys() & old.keys():
            own, unset = (
                without_demo_settings(old[key]),
                {"url", "intents"} - new[key].model_fields_set,
            )
            new[key] = new[key].model_copy(update={it: getattr(own, it) for it in unset})
    withdrawn = [key for key in sorted(old.keys() - new.keys()) if old[key].is_public]
    new |= {key: old[key] for key in withdrawn}
    for key in new.keys() & withheld:
        new[key] = new[key].model_copy(update={"audience": Audience.INTERNAL})
    unstated = (key for key, it in new.items() if "audience" not in it.model_fields_set)
    kept_internal = [key for key in unstated if key in old and not old[key].is_public]
    stored = await collection.put(list(new.values()), keep=KEPT)
    reasons = {
        "Made internal, as the new version is a draft or has a problem": withdrawn,
        "Still internal, as the file does not say audience: public": kept_internal,
    }
    return stored, [f"{reason}: {listed(ids, 20)}" for reason, ids in reasons.items() if ids]
