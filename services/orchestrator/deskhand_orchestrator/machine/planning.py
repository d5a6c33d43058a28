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
from deskhand_orchestrator.policies.routing import Roster


def plan_of(ticket: TicketState, policy: Policy) -> Steps:
    """Empty if the configuration no longer has it."""
    playbook, plan = policy.playbook, ticket.context.plan
    if isinstance(plan, str):
        return playbook.named.get(plan, ())
    if plan:
        return playbook.suggested(plan) if policy.model_planning else ()
    if policy.model_planning and ticket.done and PLANNING.name not in ticket.done:
        return (PLANNING,)
    return playbook.main


def staffed_skills(policy: Policy, roster: Roster) -> Iterator[Skill]:
    return (skill for skill, step in policy.playbook.suggestible.items() if roster[step.name].first)


def weigh_suggestion(
    update: TicketUpdate, task: StepWait, answer: PlanSuggested, roster: Roster
) -> None:
    """A plan that is rejected leaves the ticket in the main one."""
    verdict: ProposalAccepted | ProposalRejected = ProposalAccepted()
    try:
        update.policy.playbook.suggested(answer.steps)
        if idle := {step.skill for step in answer.steps} - {*staffed_skills(update.policy, roster)}:
            raise ValueError(f"no live agent can {min(idle)}")
        update.ticket.context.plan = answer.steps
    except ValueError as error:
        verdict = ProposalRejected(reason=f"The plan is invalid: {error}.")
    update.say(verdict, to=task.agent, about=task.step)
