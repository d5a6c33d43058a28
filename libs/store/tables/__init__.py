"""Every table, by its writer. A change here needs a migration."""

from deskhand.store.tables import (
    accounts,
    actions,
    care,
    content,
    controls,
    dashboard,
    deliveries,
    desk,
    operations,
    orchestrator,
    review,
)
from deskhand.store.tables.columns import metadata

__all__ = [
    "accounts",
    "actions",
    "care",
    "content",
    "controls",
    "dashboard",
    "deliveries",
    "desk",
    "metadata",
    "operations",
    "orchestrator",
    "review",
]
