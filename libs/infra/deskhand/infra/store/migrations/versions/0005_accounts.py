"""Users, keys with scopes, and the audit log."""

from alembic import op
from sqlalchemy import Boolean, Column, DateTime, String, Text

revision = "0005"
down_revision = "0004"

Key = String().with_variant(String(collation="C"), "postgresql")
Moment = DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "users",
        Column("name", Key, primary_key=True),
        Column("role", Key, nullable=False),
        Column("disabled", Boolean, nullable=False),
        Column("created_at", Moment, nullable=False),
        Column("password_hash", Text, nullable=False),
        Column("stamp", Key, nullable=False, index=True),
    )
    op.alter_column("sessions", "key_digest", new_column_name="stamp")
    op.drop_table("api_keys")  # the next start generates a new admin key
    op.create_table(
        "api_keys",
        Column("id", Key, primary_key=True),
        Column("name", Key, nullable=False),
        Column("scopes", Text, nullable=False),
        Column("digest", Key, nullable=False),
        Column("hint", Text, nullable=False),
        Column("created_at", Moment, nullable=False),
        Column("created_by", Text, nullable=False),
    )
    op.create_table(
        "audit_log",
        Column("id", Key, primary_key=True),
        Column("at", Moment, nullable=False),
        Column("by", Key, nullable=False),
        Column("action", Key, nullable=False),
        Column("subject", Key, nullable=False),
        Column("detail", Text, nullable=False),
    )
    for name in ("by", "subject"):
        op.create_index(f"ix_audit_log_{name}", "audit_log", [name, "id"])
