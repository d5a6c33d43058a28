"""Finds a service's class by name, and imports no other."""

import pkgutil
import sys

from deskhand.settings import SetupError
from deskhand.shell import Service

BUILT_IN = {
    "gateway": "deskhand.services.gateway.service:Gateway",
    "orchestrator": "deskhand.services.orchestrator.service:Orchestrator",
    "intent": "deskhand.services.intent.agent:IntentAgent",
    "knowledge": "deskhand.services.knowledge.agent:KnowledgeAgent",
    "history": "deskhand.services.history.agent:HistoryAgent",
    "reply": "deskhand.services.reply.agent:ReplyAgent",
    "review": "deskhand.services.review.agent:ReviewAgent",
}


def service_class(name: str) -> type[Service]:
    """`name` is built in, or is MODULE:CLASS, where the module may be in the current folder."""
    if name not in BUILT_IN:
        if ":" not in name:
            raise SetupError(f"There is no service {name!r}. Choose from {', '.join(BUILT_IN)}.")
        sys.path.append("")
    try:
        found = pkgutil.resolve_name(BUILT_IN.get(name, name))
    except (ImportError, AttributeError, ValueError) as error:
        raise SetupError(f"Cannot load {name}: {error}") from None
    if not (isinstance(found, type) and issubclass(found, Service)):
        raise SetupError(f"{name} is not a subclass of deskhand.shell.Agent.")
    return found
