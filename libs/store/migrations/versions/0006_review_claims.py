"""Claims on tickets in the queue."""

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    pass
