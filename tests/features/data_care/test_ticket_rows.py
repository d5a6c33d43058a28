from deskhand.features.data_care.ticket_rows import TICKET_COLUMNS
from deskhand.infra.store.tables import metadata

# Each has code of its own in `care`, and a test that shows it to work.
ERASED_OTHERWISE = {"documents", "effects", "findings", "fits", "vectors"}

NOTHING_OF_A_CUSTOMER = {
    "agents",
    "api_keys",
    "audit_log",
    "collections",
    "erased_tickets",
    "erasures",
    "observations",
    "outbox",  # ids of messages, for a few seconds
    "outcomes",
    "rate_limits",
    "rollouts",
    "sessions",
    "switches",
    "totals",
    "users",
}


def test_every_table_is_erased_with_its_ticket_or_known_to_hold_nothing_of_a_customer():
    """For a new table: give it a `ticket_id`, or teach `care` to erase it, or list it above."""
    with_ticket = {column.table.name for column in TICKET_COLUMNS}
    assert set(metadata.tables) - with_ticket - ERASED_OTHERWISE - NOTHING_OF_A_CUSTOMER == set()


def test_a_tickets_rows_are_found_by_an_index():
    for column in TICKET_COLUMNS:
        firsts = {key.columns[0] for key in (column.table.primary_key, *column.table.indexes)}
        assert column in firsts or column.table.name == "dead_letters", column
