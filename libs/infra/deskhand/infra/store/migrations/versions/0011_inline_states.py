"""Postgres keeps a ticket's state in its row, as it is, while it fits a page.

The state is written at every step, and by default would be compressed and moved to another table
each time.
"""

from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    if op.get_context().dialect.name == "postgresql":
        op.execute("ALTER TABLE tickets SET (toast_tuple_target = 8160)")
