"""A file that comes without its folder is a new version of the stored article."""

import pytest

from deskhand.contracts.documents import Article
from deskhand.features.controls.article_import import import_articles
from deskhand.features.controls.article_versions import match_versions
from deskhand.features.importer import BadFile, read_documents
from deskhand.infra.store.articles import Articles

STORED = [
    Article(id="team/vouchers", title="Vouchers", body="Old", audience="internal"),
    Article(id="en/returns", title="Returns", body="Old", url="https://a.example", intents="back"),
    Article(id="zh/returns", title="退货", body="Old"),
    Article(id="uk/tax", title="Tax", body="Old"),
    Article(id="us/tax", title="Tax", body="Old"),
]


@pytest.fixture
async def changed_by(database, tmp_path):
    """Imports one file over STORED, and returns the articles that are new or different."""
    await Articles(database).put(STORED)

    async def changed_by(name, text, *, with_folder=False):
        file = tmp_path / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)
        found = read_documents(file.parent if with_folder else file, Article)
        new = await match_versions(database, found.documents, found.withheld, found.unidentified)
        await import_articles(database, new.articles, new.withheld)
        return [it for it in await Articles(database).page(after=None, limit=9) if it not in STORED]

    return changed_by


@pytest.mark.parametrize(
    ("name", "old"),
    [("vouchers.md", 0), ("Returns (1).md", 1), ("returns.md", 2), ("us/tax.md", 4)],
)
async def test_it_keeps_the_id_link_intents_and_audience(changed_by, name, old):
    expected = STORED[old].model_copy(update={"body": "New"})
    assert await changed_by(name, f"# {expected.title}\nNew") == [expected]


async def test_a_subfolder_updates_its_own_articles(changed_by):
    assert [it.id for it in await changed_by("uk/tax.md", "New", with_folder=True)] == ["uk/tax"]


async def test_a_draft_withholds_the_stored_version(changed_by):
    (article,) = await changed_by("returns.md", "---\ndraft: true\n---\n# Returns\nNew")
    assert (article.id, article.is_public, article.body) == ("en/returns", False, "Old")


@pytest.mark.parametrize(
    ("name", "title", "ids"),
    [
        ("tax.md", "Tax", "uk/tax, us/tax"),
        ("vouchers.md", "Voucher codes", "team/vouchers"),
        ("codes.md", "Vouchers", "team/vouchers"),
    ],
)
async def test_a_doubt_stores_nothing_until_the_file_states_its_id(changed_by, name, title, ids):
    with pytest.raises(BadFile, match=f"{name}: cannot tell .* of {ids}"):
        await changed_by(name, f"# {title}\nNew")
    assert [it.id for it in await changed_by(name, f"---\nid: own\n---\n# {title}\nNew")] == ["own"]
