"""All that the state machine knows of the world outside a ticket."""

from collections.abc import Set
from datetime import datetime
from typing import NamedTuple

from deskhand.features.autonomy.state import AutonomyState
from deskhand.infra.settings import Policy
from deskhand_orchestrator.policies.routing import Routes


class Conditions(NamedTuple):
    """The state machine's inputs besides the ticket and the event."""

    now: datetime
    policy: Policy
    routes: Routes
    autonomy: AutonomyState
    withdrawn: Set[str] = frozenset()
    """The agents that have been rolled back."""
    restored_at: datetime | None = None
    """When the database was last restored from a backup."""
    draft_outdated: bool = False
    """The document that this ticket's draft quotes has been deleted or changed."""
