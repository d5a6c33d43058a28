"""Finds a service's class by name, and imports no other."""

import pkgutil
import sys
from collections.abc import Iterable, Sequence

from deskhand.contracts.permissions import DUTIES
from deskhand.infra.settings import Settings, SetupError, Step
from deskhand.shell import Agent, Service

BUILT_IN = {
    "gateway": "deskhand_gateway.service:Gateway",
    "orchestrator": "deskhand_orchestrator.service:Orchestrator",
    "intent": "deskhand_intent.agent:IntentAgent",
    "knowledge": "deskhand_knowledge.agent:KnowledgeAgent",
    "history": "deskhand_history.agent:HistoryAgent",
    "orders": "deskhand_orders.agent:OrdersAgent",
    "reply": "deskhand_reply.agent:ReplyAgent",
    "compliance": "deskhand_compliance.agent:ComplianceAgent",
    "effects": "deskhand_effects.agent:EffectsAgent",
    "review": "deskhand_review.agent:ReviewAgent",
}
PLANNER = "deskhand_planner.agent:PlannerAgent"


def staff(settings: Settings, agents: Sequence[str], *, alone: bool = True) -> list[type[Service]]:
    """The built-in services and the user's own agents, for one process.

    Raises SetupError if the plan needs more, and they are `alone`: no others are on the bus.
    """
    services = [service_class(name) for name in with_planner([*BUILT_IN, *agents], settings)]
    if alone:
        _check_staffed(settings.playbook.steps.values(), services)
    return services


def with_planner(names: Sequence[str], settings: Settings) -> list[str]:
    """The planner has no process of its own: it runs beside the intent agent, if it is wanted."""
    if not (settings.model_planning and "intent" in names):
        return list(names)
    if not settings.llm.base_url:
        raise SetupError("model_planning needs a language model. Set llm.base_url and llm.model.")
    return [*names, PLANNER]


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


def _check_staffed(plan: Iterable[Step], services: Sequence[type[Service]]) -> None:
    agents = [found for found in services if issubclass(found, Agent)]
    for step in plan:
        able = (agent for agent in agents if DUTIES[step.skill].task in agent.tasks)
        if not any(step.agent in (None, agent.name) for agent in able):
            raise SetupError(
                f"No agent here can do the plan's step {step.name!r}. Add it with --agent."
            )
