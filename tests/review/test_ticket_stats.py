from deskhand.contracts import payloads
from deskhand_review.queue.ticket_stats import latest_messages
from tests import builders
from tests.features.data_care.stored import store_message, store_ticket


async def test_the_latest_messages_leave_out_customers_own(database):
    ticket = await store_ticket(database)
    said = builders.envelope(
        payloads.DraftRejected(reasons=('"kind":"customer_wrote"', r"\u0000")),
        sender="compliance",
        conversation_id=ticket.id,
    )
    await store_message(database, said)
    assert await latest_messages(database, 10) == [said]
