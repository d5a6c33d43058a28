"""Connectors: one module for each helpdesk, behind the interface in `connector`.

The gateway passes a helpdesk's webhooks to `inbox`. The effects service writes to it.
"""

from deskhand.features.helpdesks.connector import Connector
from deskhand.infra.settings.helpdesks import HelpdeskSettings

__all__ = ["Connector", "connectors"]


def connectors(settings: HelpdeskSettings) -> list[Connector]:
    """Return the configured connectors. Only they are imported, as each brings an HTTP client."""
    found: list[Connector] = []
    if settings.chatwoot:
        from deskhand.features.helpdesks.chatwoot import Chatwoot

        found.append(Chatwoot(settings.chatwoot, settings.timeout))
    if settings.zammad:
        from deskhand.features.helpdesks.zammad import Zammad

        found.append(Zammad(settings.zammad, settings.timeout))
    return found
