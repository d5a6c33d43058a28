import asyncio

from deskhand.contracts.documents import Article
from deskhand.features.controls.document_editor import DocumentEditor
from deskhand.infra.store.documents import Collection


def article(id, body="Text"):
    return Article(id=id, title="Title", body=body)


async def test_storing_again_reports_and_announces_only_what_differs(database):
    articles = Collection(database, Article)
    await articles.put([article("a"), article("b"), article("c")])
    seen = await articles.changes(since=0)
    stored = await articles.put([article("a"), article("b", "New"), article("d")])
    await DocumentEditor(database).delete(Article, "c", by="test")
    assert stored._asdict() == {"added": 1, "changed": 1, "unchanged": 1}
    assert (await articles.changes(since=seen.revision)).documents == {
        "b": article("b", "New"),
        "c": None,
        "d": article("d"),
    }


async def test_without_replace_the_users_changes_and_deletions_stand(database):
    articles = Collection(database, Article)
    await articles.put([article("changed", "Mine"), article("deleted")])
    await DocumentEditor(database).delete(Article, "deleted", by="test")
    await articles.put([article("changed"), article("deleted"), article("new")], replace=False)
    assert await articles.page(after=None, limit=9) == [article("changed", "Mine"), article("new")]


async def test_a_follower_misses_none_of_many_concurrent_changes(database):
    articles = Collection(database, Article)
    writing = asyncio.gather(*(articles.put([article(str(n))]) for n in range(40)))
    seen, revision, finished = set(), 0, False
    while not finished:
        finished = writing.done()
        revision, changed = await articles.changes(since=revision)
        seen |= changed.keys()
    assert seen == {str(n) for n in range(40)}
