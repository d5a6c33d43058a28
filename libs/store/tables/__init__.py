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
    fits,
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
    "fits",
    "metadata",
    "operations",
    "orchestrator",
    "review",
]
