"""When each ticket last changed, switches, and rollouts."""

from alembic import op
from sqlalchemy import Column, DateTime, Double, String, Text

revision = "0004"
down_revision = "0003"

Key = String().with_variant(String(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("tickets", Column("updated_at", DateTime(timezone=True)))
    op.execute("UPDATE tickets SET updated_at = CURRENT_TIMESTAMP")
    with op.batch_alter_table("tickets") as tickets:
        tickets.alter_column("updated_at", nullable=False)
    op.create_index("ix_tickets_updated_at", "tickets", ["status", "updated_at"])
    if op.get_bind().dialect.name == "postgresql":
        for table in ("tickets", "trail", "outbox"):  # compress only what would not fit a page
            op.execute(f"ALTER TABLE {table} SET (toast_tuple_target = 8160)")
    op.create_table(
        "switches", Column("kind", Key, primary_key=True), Column("name", Key, primary_key=True)
    )
    op.create_table(
        "rollouts", Column("agent", Key, primary_key=True), Column("rollout", Text, nullable=False)
    )
    op.create_table(
        "observations",
        Column("task_id", Key, primary_key=True),
        Column("agent", Key, primary_key=True),
        Column("kind", Key, primary_key=True),
        Column("at", DateTime(timezone=True), nullable=False),
        Column("due_at", DateTime(timezone=True)),
        Column("gist", Key),
        Column("confidence", Double),
    )
    op.create_index("ix_observations_asked", "observations", ["agent", "kind", "at"])
    op.create_index("ix_observations_at", "observations", ["at"])
