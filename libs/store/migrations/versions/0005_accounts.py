"""Users, keys with scopes, and the audit log."""

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    pass
