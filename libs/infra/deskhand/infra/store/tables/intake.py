"""Accepted messages and their idempotency keys.

Written by `TicketService`, which runs in the gateway, review and effects.

Rows are changed by their writer alone. They share `receipts`, so that one key decides who was
first.
"""

from sqlalchemy import Column, Table, Text

from deskhand.infra.store.tables.columns import Key, UtcDateTime, metadata

intake = Table(
    "intake",
    metadata,
    Column("msg_id", Key, primary_key=True),
    Column("conversation_id", Key, nullable=False, index=True),
    Column("sender", Key, nullable=False),
    Column("envelope", Text, nullable=False),
    Column("traceparent", Text, nullable=False),
    Column("resend_at", UtcDateTime, nullable=False),
)

receipts = Table(
    "receipts",
    metadata,
    Column("key", Key, primary_key=True),
    Column("fingerprint", Key, nullable=False),
    Column("msg_id", Key, nullable=False),
    Column("conversation_id", Key, nullable=False),
)
