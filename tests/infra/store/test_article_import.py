"""What a new version of an article keeps of the stored one."""

from sqlalchemy import update

from deskhand.contracts.documents import Article
from deskhand.features.controls.article_import import import_articles
from deskhand.features.demo.content import demo_documents
from deskhand.features.demo.state import DemoState
from deskhand.infra.store.articles import Articles
from deskhand.infra.store.documents import Collection
from deskhand.infra.store.tables.content import documents

SETTINGS = {"url": "https://a.example", "intents": ("refund",), "audience": "internal"}


def article(id="a", body="Old", **fields):
    return Article(id=id, title="Title", body=body, **fields)


async def test_a_new_version_keeps_what_it_leaves_out_and_changes_what_it_states(database):
    articles = Articles(database)
    await articles.put([article("a", **SETTINGS), article("b", **SETTINGS)])
    stated = article("b", "New", url=None, intents=(), audience="public")
    _, notes = await import_articles(database, [article("a", "New"), stated], [])
    assert await articles.page(after=None, limit=9) == [article("a", "New", **SETTINGS), stated]
    assert notes == ["Still internal, as the file does not say audience: public: a"]
    assert await articles.find(["internal"], limit=9) == ([article("a", "New", **SETTINGS)], 1)


async def test_an_article_whose_new_version_is_withheld_becomes_internal(database):
    articles = Articles(database)
    await articles.put([article("a"), article("b")])
    await import_articles(database, [], ["a", "never-stored"])
    expected = [article("a", audience="internal"), article("b")]
    assert await articles.page(after=None, limit=9) == expected


async def test_an_article_that_was_stored_without_an_audience_is_unchanged(database):
    await Articles(database).put([article()])
    async with database.transaction() as connection:
        released = article().model_dump_json(exclude={"audience"})
        await connection.execute(update(documents).values(content=released))
    stored, _ = await import_articles(database, [article()], [])
    assert stored.unchanged == 1


async def test_an_article_inherits_nothing_from_the_demo(database):
    sample = next(iter(demo_documents(Article).values()))
    await Articles(database).put([sample])
    await Collection(database, DemoState).put([DemoState(loaded=True)])
    await import_articles(database, [article(sample.id)], [])
    assert await Articles(database).get(sample.id) == article(sample.id)
