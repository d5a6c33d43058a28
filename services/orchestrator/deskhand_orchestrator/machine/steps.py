"""Takes a ticket through the plan's steps, and through their fallbacks when they fail."""

from dataclasses import replace
from datetime import datetime, timedelta

from deskhand.contracts.enums import ORCHESTRATOR, ErrorCode, HandoffReason, Recovery, Skill
from deskhand.contracts.facts import Embedding, Rejection
from deskhand.contracts.ids import stable_random
from deskhand.contracts.payloads import (
    DraftRejected,
    Failed,
    IntentClassified,
    Payload,
    PlanSuggested,
    StepRemedied,
)
from deskhand.contracts.waits import StepWait
from deskhand.features.skills.catalog import check_answer, skill_named
from deskhand.features.skills.declaration import TaskInputs
from deskhand.infra.settings import Step
from deskhand_orchestrator.machine import planning
from deskhand_orchestrator.machine.evidence import choose_evidence
from deskhand_orchestrator.machine.update import TicketUpdate

MAX_JITTER = 0.5
MAX_REDRAFTS = 2
RESTART_POLL_SECONDS = 1
PLAN_CHANGED = "The plan changed while this ticket was in it."


class PlanRunner:
    """Sends the tasks of a ticket's plan, records their answers, and retries or falls back.

    After any call, the ticket rests, waits for a task or has a checked draft.
    """

    def __init__(self, update: TicketUpdate) -> None:
        self._update = update
        self._ticket = update.ticket
        self._policy = update.policy
        self._routes = update.conditions.routes
        self._embedding: Embedding | None = None

    def proceed(self) -> None:
        """Begin the steps whose needs have ended."""
        ticket, update = self._ticket, self._update
        while not ticket.stage.at_rest and (step := self._next_step()):
            first_draft = step.skill is Skill.DRAFT_REPLY and not ticket.context.rejections
            if not skill_named(step.skill).applies_to(ticket):
                ticket.done += (step.name,)
            elif not first_draft or choose_evidence(update):
                self._dispatch(step, StepWait(step=step.name, since=update.now, due_at=update.now))
        if not (ticket.stage.at_rest or ticket.pending):
            plan = planning.current_plan(ticket, self._policy)
            if not (plan and ticket.context.draft):
                update.hand_off(HandoffReason.STEP_FAILED, PLAN_CHANGED)

    def take_answer(self, wait: StepWait, answer: Payload, method: str | None = None) -> None:
        if step := self._step_of(wait):
            if isinstance(answer, Failed):
                self._recover(step, wait, answer)
            elif refusal := check_answer(skill_named(step.skill), self._ticket, answer):
                self._recover(step, wait, refusal)
            else:
                self._end_step(step, wait, answer, method)
            self.proceed()

    def time_out(self, wait: StepWait) -> None:
        self.take_answer(wait, Failed(code=ErrorCode.TIMEOUT, detail="no answer in time"))

    def resume(self, wait: StepWait) -> None:
        if step := self._step_of(wait):
            self._dispatch(step, wait)
            self.proceed()

    def stop_storm(self, wait: StepWait, alert: Failed) -> None:
        self._record_recovery(wait, alert.code, Recovery.PERSON)
        detail = f"Agents kept talking in the {wait.step} step: {alert.detail}."
        self._update.hand_off(HandoffReason.MESSAGE_STORM, detail)

    def _next_step(self) -> Step | None:
        ticket = self._ticket
        if len(ticket.pending) >= self._policy.max_parallel_steps:
            return None
        done = set(ticket.done)
        begun = done.union([wait.step for wait in ticket.pending])
        for step in planning.current_plan(ticket, self._policy):
            if step.name not in begun and done.issuperset(step.needs):
                return step
        return None

    def _step_of(self, wait: StepWait) -> Step | None:
        step = self._policy.plan_catalog.steps.get(wait.step)
        if step is None:
            self._update.hand_off(HandoffReason.STEP_FAILED, PLAN_CHANGED)
        return step

    def _dispatch(self, step: Step, wait: StepWait) -> None:
        """Ask the agent that this step is with, or else the best, or wait a little for one."""
        route = self._routes[step.name].for_ticket(self._ticket.id)
        if route.dropped or self._is_too_late(step):
            self._skip(step, wait, ErrorCode.OVERLOADED if route.dropped else ErrorCode.TIMEOUT)
        elif wait.agent and wait.agent in route.agents:
            self._ask(step, wait, wait.agent)
        elif route.first and not wait.agent:
            self._ask(step, wait, route.first)
        elif route.restarting:
            self._update.wait(wait, until=self._due_in(RESTART_POLL_SECONDS, step), id=None)
        else:
            detail = f"no live agent can {step.skill.replace('_', ' ')}"
            self._recover(step, wait, Failed(code=ErrorCode.NO_AGENT, detail=detail))

    def _ask(self, step: Step, wait: StepWait, agent: str) -> None:
        if not all(self._update.left_to_spend):
            self._stop_spending(wait)
            return
        live = planning.live_skills(self._policy, self._routes)
        inputs = TaskInputs(wait.attempt + 1, self._embedding, live)
        payload = skill_named(step.skill).build_task(self._ticket, inputs)
        self._update.ask(wait, payload, agent=agent, reply_by=self._due_in(step.timeout, step))

    def _recover(self, step: Step, wait: StepWait, failure: Failed) -> None:
        """Retry the agent, then try the step's fallbacks, then skip it or ask a person."""
        route = self._routes[step.name].for_ticket(self._ticket.id)
        if failure.code is ErrorCode.OVER_BUDGET:
            self._stop_spending(wait)
            return
        if self._is_too_late(step):
            self._skip(step, wait, failure.code)
            return
        reachable = wait.agent in route.agents or route.restarting
        if failure.code.retryable and wait.retries < step.retries and reachable:
            self._record_recovery(wait, failure.code, Recovery.RETRY)
            pause = step.backoff * 2**wait.retries + MAX_JITTER * stable_random(wait.id)
            self._update.wait(
                wait, until=self._due_in(pause, step), id=None, retries=wait.retries + 1
            )
            return
        given_up = (*wait.given_up, wait.agent) if wait.agent else wait.given_up
        other = next((agent for agent in route.agents if agent not in given_up), None)
        for remedy in map(Recovery, step.fallback):
            if remedy is Recovery.ANOTHER_AGENT and other:
                self._record_recovery(wait, failure.code, remedy)
                self._ask(step, replace(wait, retries=0, given_up=given_up), other)
                return
            if remedy is Recovery.RULES and (
                answer := skill_named(step.skill).fallback(self._ticket, self._policy)
            ):
                self._record_recovery(wait, failure.code, remedy)
                self._ticket.context.by_rules += (step.name,)
                self._end_step(step, wait, answer)
                return
        if step.optional:
            self._skip(step, wait, failure.code)
        else:
            self._record_recovery(wait, failure.code, Recovery.PERSON)
            detail = f"The {step.name} step failed with {failure.code} ({failure.detail})."
            self._update.hand_off(HandoffReason.STEP_FAILED, detail)

    def _stop_spending(self, wait: StepWait) -> None:
        self._record_recovery(wait, ErrorCode.OVER_BUDGET, Recovery.PERSON)
        ticket, limits = self._ticket, self._policy.cost
        detail = (
            f"The {wait.step} step cannot be paid for: {ticket.cost.tokens:,} of "
            f"{limits.max_tokens:,} tokens and {ticket.context.calls} of {limits.max_calls} calls "
            "are spent."
        )
        self._update.hand_off(HandoffReason.OVER_BUDGET, detail)

    def _is_too_late(self, step: Step) -> bool:
        return step.optional and self._update.now >= self._step_deadline(step)

    def _skip(self, step: Step, wait: StepWait, cause: ErrorCode) -> None:
        self._record_recovery(wait, cause, Recovery.SKIP)
        self._end_step(step, wait, None)

    def _end_step(
        self, step: Step, wait: StepWait, answer: Payload | None, method: str | None = None
    ) -> None:
        ticket, context, agent = self._ticket, self._ticket.context, wait.agent or ORCHESTRATOR
        self._update.stop_waiting(wait)
        ticket.done += (step.name,)
        match answer:
            case DraftRejected():
                self._redraft(answer)
            case PlanSuggested():
                planning.handle_suggestion(self._update, wait, answer, self._routes)
            case IntentClassified():
                self._embedding = answer.embedding
                context.plan = context.plan or self._policy.plan_catalog.plan_for.get(
                    answer.intent.label
                )
        if answer:
            skill = skill_named(step.skill)
            skill.record(ticket, answer, agent, method)
            context.answered = context.answered | {step.name: agent}
            if skill.affects_proof(answer, step):
                context.methods += ((agent, method or ""),)

    def _redraft(self, rejected: DraftRejected) -> None:
        """Drop the draft, and go back to the writer and then through every check again."""
        ticket, context = self._ticket, self._ticket.context
        assert context.draft
        context.rejections += (Rejection(text=context.draft.text, reasons=rejected.reasons),)
        context.draft = None
        if len(context.rejections) > MAX_REDRAFTS:
            self._update.hand_off(HandoffReason.DRAFT_REJECTED, " ".join(rejected.reasons))
            return
        plan = planning.current_plan(ticket, self._policy)
        again = {s.name for s in plan if s.skill in (Skill.DRAFT_REPLY, Skill.CHECK_DRAFT)}
        ticket.pending, ticket.done = (), tuple(name for name in ticket.done if name not in again)

    def _record_recovery(self, wait: StepWait, cause: ErrorCode, remedy: Recovery) -> None:
        note = StepRemedied(step=wait.step, agent=wait.agent, cause=cause, remedy=remedy)
        self._update.say(note, to=ORCHESTRATOR, about=f"{wait.step}:{wait.attempt}:{remedy}")

    def _due_in(self, seconds: float, step: Step) -> datetime:
        """Return the time that far from now, but within the step's part of the budget."""
        return min(self._update.now + timedelta(seconds=seconds), self._step_deadline(step))

    def _step_deadline(self, step: Step) -> datetime:
        """Return when the step must end. An optional one leaves half of the budget to others."""
        assert self._ticket.deadline
        return self._ticket.deadline - timedelta(seconds=self._policy.budget / 2 * step.optional)
