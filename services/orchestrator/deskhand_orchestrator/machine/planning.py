"""Which plan a ticket is in: the main one, its intent's, or one that a model suggested."""

from collections.abc import Iterator

from deskhand.contracts.enums import Skill
from deskhand.contracts.payloads import PlanSuggested, ProposalAccepted, ProposalRejected
from deskhand.contracts.ticket import TicketState
from deskhand.contracts.waits import StepWait
from deskhand.infra.settings import Policy
from deskhand.infra.settings.plan import Steps
from deskhand.infra.settings.plan_catalog import PLANNING
from deskhand_orchestrator.machine.update import TicketUpdate
from deskhand_orchestrator.policies.routing import Routes


def current_plan(ticket: TicketState, policy: Policy) -> Steps:
    """Return the ticket's plan, which is empty if the configuration no longer has it."""
    catalog, plan = policy.plan_catalog, ticket.context.plan
    if isinstance(plan, str):
        return catalog.named.get(plan, ())
    if plan:
        return catalog.suggested(plan) if policy.model_planning else ()
    if policy.model_planning and ticket.done and PLANNING.name not in ticket.done:
        return (PLANNING,)
    return catalog.main


def live_skills(policy: Policy, routes: Routes) -> Iterator[Skill]:
    """Return the skills that a model may suggest, and that a live agent has."""
    return (
        skill for skill, step in policy.plan_catalog.suggestible.items() if routes[step.name].first
    )


def handle_suggestion(
    update: TicketUpdate, wait: StepWait, answer: PlanSuggested, routes: Routes
) -> None:
    """Accept or reject a model's plan. A rejection leaves the ticket in the main one."""
    verdict: ProposalAccepted | ProposalRejected = ProposalAccepted()
    try:
        update.policy.plan_catalog.suggested(answer.steps)
        if idle := {step.skill for step in answer.steps} - {*live_skills(update.policy, routes)}:
            raise ValueError(f"no live agent can {min(idle)}")
        update.ticket.context.plan = answer.steps
    except ValueError as error:
        verdict = ProposalRejected(reason=f"The plan is invalid: {error}.")
    update.say(verdict, to=wait.agent, about=wait.step)
