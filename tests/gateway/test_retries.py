"""An identical retry finds its first result, whatever has happened since."""

import uuid

import pytest
from sqlalchemy import update

from deskhand.contracts.ids import derive_id
from deskhand.features.tickets import service
from deskhand.infra.store.tables.intake import receipts
from tests.gateway.test_tickets import with_key

pytestmark = pytest.mark.slow

THANKS = "Thanks!\n\n> A line that nobody has written before"


async def conversation(api):
    """Returns a ticket that was opened and thanked for, with the path and the two keys."""
    opening, thanking = uuid.uuid4().hex, uuid.uuid4().hex
    path = f"/v1/tickets/{(await with_key(api, opening)).json()['id']}/messages"
    return (await with_key(api, thanking, THANKS, path)).json(), path, opening, thanking


async def test_a_retry_is_known_although_the_ticket_now_has_its_quotation(api):
    ticket, path, _, key = await conversation(api)
    assert (await with_key(api, key, THANKS, path)).json() == ticket
    assert (await with_key(api, key, "Thanks!", path)).status_code == 422


async def test_a_retry_is_known_although_the_ticket_is_now_full(api, monkeypatch):
    monkeypatch.setattr(service, "MAX_TURNS", 2)
    ticket, path, _, key = await conversation(api)
    assert (await with_key(api, key, THANKS, path)).json() == ticket
    assert (await with_key(api, uuid.uuid4().hex, THANKS, path)).status_code == 409


async def test_receipts_of_the_first_release_still_tell_a_retry_from_another_request(api):
    ticket, path, opening, thanking = await conversation(api)
    other = f"/v1/tickets/{(await api.ask('Hello'))['id']}/messages"
    unprefixed = update(receipts).values(fingerprint=derive_id("as it was read then"))
    async with api.host.runtime.database.transaction() as connection:
        await connection.execute(unprefixed.where(receipts.c.conversation_id == ticket["id"]))
    assert (await with_key(api, opening)).json() == ticket
    assert (await with_key(api, thanking, THANKS, path)).json() == ticket
    for different in (
        (opening, "Other"),
        (opening, "Hello", path),
        (thanking, THANKS),
        (thanking, "Thanks!", path),
        (thanking, THANKS, other),
    ):
        assert (await with_key(api, *different)).status_code == 422, different
