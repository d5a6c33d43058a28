"""Every table, by its writer. A change here needs a migration."""

from deskhand.infra.store.tables import (
    accounts,
    actions,
    content,
    controls,
    dashboard,
    deliveries,
    erasures,
    fits,
    intake,
    operations,
    orchestrator,
    review,
)
from deskhand.infra.store.tables.columns import metadata

__all__ = [
    "accounts",
    "actions",
    "content",
    "controls",
    "dashboard",
    "deliveries",
    "erasures",
    "fits",
    "intake",
    "metadata",
    "operations",
    "orchestrator",
    "review",
]
