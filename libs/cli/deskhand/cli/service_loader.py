"""Finds a service's class by name, and imports no other."""

import pkgutil
import sys
from collections.abc import Sequence

from deskhand.contracts.enums import Skill
from deskhand.infra.settings import Settings, SetupError, Step
from deskhand.shell import Agent, Service
from deskhand.shell.declared_tasks import skills_of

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


def load_services(
    settings: Settings, agents: Sequence[str], *, alone: bool = True
) -> list[type[Service]]:
    """Return the built-in services and the user's own agents, for one process.

    Raises SetupError if the plan needs more, and they are `alone`: no others are on the bus.
    """
    services = [service_class(name) for name in with_planner([*BUILT_IN, *agents], settings)]
    if alone:
        _check_agents_fit_plan(list(settings.plan_catalog.steps.values()), services)
    return services


def with_planner(names: Sequence[str], settings: Settings) -> list[str]:
    """Return the names, with the planner's if it is wanted.

    It has no process of its own, and runs beside the intent agent.
    """
    if not (settings.model_planning and "intent" in names):
        return list(names)
    if not settings.llm.base_url:
        raise SetupError("model_planning needs a language model. Set llm.base_url and llm.model.")
    return [*names, PLANNER]


def service_class(name: str) -> type[Service]:
    """Import a service's class.

    `name` is built in, or is MODULE:CLASS, where the module may be in the current folder.
    """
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
    if issubclass(found, Agent):
        skills_of(found)  # refuses a misdeclared task before anything loads
    return found


def _check_agents_fit_plan(plan: Sequence[Step], services: Sequence[type[Service]]) -> None:
    skills = {found: skills_of(found) for found in services if issubclass(found, Agent)}
    own = sorted({skill for names in skills.values() for skill in names if skill not in Skill})
    for step in plan:
        able = (agent for agent in skills if step.skill in skills[agent])
        if not any(step.agent in (None, agent.name) for agent in able):
            hint = f" Your agents' skills are: {', '.join(own)}." if own and step.is_lookup else ""
            raise SetupError(
                f"No agent here can do the plan's step {step.name!r}, with the skill "
                f"'{step.skill}'. Add it with --agent.{hint}"
            )
    unused = set(own) - {step.skill for step in plan}
    for agent, names in skills.items():
        if names and unused.issuperset(names):
            raise SetupError(
                f"No step of the plan has the skill {names[0]!r}, so the agent {agent.name} would "
                "never be asked. Add one to the plan in deskhand.toml."
            )
