from deskhand.contracts.documents import PastTicket
from deskhand.features.data_care.erased_resolutions import ErasedResolutions
from deskhand.infra.store.documents import Collection
from deskhand.infra.store.tables.content import documents


async def test_a_removed_tickets_resolution_is_kept_until_its_own_erasure_discards_it(database):
    history = Collection(database, PastTicket)
    await history.put([PastTicket(id=key, body="Help", resolution=f"Fix {key}") for key in "ab"])
    erasures = {key: ErasedResolutions(database, f"pseudonym-{key}") for key in "ab"}
    async with database.transaction() as connection:
        for key, expected in (("a", 1), ("b", 1), ("b", 0)):
            chosen = documents.c.id == key
            assert await erasures[key].remove_past_tickets(connection, chosen) == expected

    await erasures["a"].discard()

    assert await history.find_all("ab") == {"a": None, "b": None}
    assert [await erasure.by_id() for erasure in erasures.values()] == [{}, {"b": "Fix b"}]
