"""Every table, by its writer. A change here needs a migration."""

from deskhand.infra.store.tables import (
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
from deskhand.infra.store.tables.columns import metadata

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
