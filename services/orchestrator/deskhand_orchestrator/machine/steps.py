"""Takes a ticket through the plan's steps, and through their fallbacks when they fail."""

from dataclasses import replace
from datetime import datetime, timedelta

from deskhand.contracts.enums import ORCHESTRATOR, ErrorCode, HandoffReason, Recovery, Skill
from deskhand.contracts.facts import Embedding, Rejection
from deskhand.contracts.ids import chance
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
LOOK_AGAIN_SECONDS = 1
PLAN_CHANGED = "The plan changed while this ticket was in it."


class Steps:
    """Runs the plan. After any call, the ticket rests, waits for a task or has a checked draft."""

    def __init__(self, update: TicketUpdate) -> None:
        self._update = update
        self._ticket = update.ticket
        self._policy = update.policy
        self._roster = update.conditions.roster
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
            plan = planning.plan_of(ticket, self._policy)
            if not (plan and ticket.context.draft):
                update.hand_off(HandoffReason.STEP_FAILED, PLAN_CHANGED)

    def take_answer(self, task: StepWait, answer: Payload, method: str | None = None) -> None:
        if step := self._step_of(task):
            if isinstance(answer, Failed):
                self._recover(step, task, answer)
            elif objection := check_answer(skill_named(step.skill), self._ticket, answer):
                self._recover(step, task, objection)
            else:
                self._end(step, task, answer, method)
            self.proceed()

    def time_out(self, task: StepWait) -> None:
        self.take_answer(task, Failed(code=ErrorCode.TIMEOUT, detail="no answer in time"))

    def resume(self, task: StepWait) -> None:
        if step := self._step_of(task):
            self._dispatch(step, task)
            self.proceed()

    def stop_storm(self, task: StepWait, alert: Failed) -> None:
        self._note(task, alert.code, Recovery.PERSON)
        detail = f"Agents kept talking in the {task.step} step: {alert.detail}."
        self._update.hand_off(HandoffReason.MESSAGE_STORM, detail)

    def _next_step(self) -> Step | None:
        ticket = self._ticket
        if len(ticket.pending) >= self._policy.max_parallel_steps:
            return None
        done = set(ticket.done)
        begun = done.union([task.step for task in ticket.pending])
        for step in planning.plan_of(ticket, self._policy):
            if step.name not in begun and done.issuperset(step.needs):
                return step
        return None

    def _step_of(self, task: StepWait) -> Step | None:
        step = self._policy.playbook.steps.get(task.step)
        if step is None:
            self._update.hand_off(HandoffReason.STEP_FAILED, PLAN_CHANGED)
        return step

    def _dispatch(self, step: Step, task: StepWait) -> None:
        """Ask the agent that this step is with, or else the best, or wait a little for one."""
        staff = self._roster[step.name].for_ticket(self._ticket.id)
        if staff.dropped or self._is_too_late(step):
            self._skip(step, task, ErrorCode.OVERLOADED if staff.dropped else ErrorCode.TIMEOUT)
        elif task.agent and task.agent in staff.agents:
            self._ask(step, task, task.agent)
        elif staff.first and not task.agent:
            self._ask(step, task, staff.first)
        elif staff.awaited:
            self._update.wait(task, until=self._in(LOOK_AGAIN_SECONDS, step), id=None)
        else:
            detail = f"no live agent can {step.skill.replace('_', ' ')}"
            self._recover(step, task, Failed(code=ErrorCode.NO_AGENT, detail=detail))

    def _ask(self, step: Step, task: StepWait, agent: str) -> None:
        if not all(self._update.left_to_spend):
            self._stop_spending(task)
            return
        staffed = planning.staffed_skills(self._policy, self._roster)
        inputs = TaskInputs(task.attempt + 1, self._embedding, staffed)
        payload = skill_named(step.skill).build_task(self._ticket, inputs)
        self._update.ask(task, payload, agent=agent, reply_by=self._in(step.timeout, step))

    def _recover(self, step: Step, task: StepWait, failure: Failed) -> None:
        """The same agent again, then the step's fallbacks in order, then skip or a person."""
        staff = self._roster[step.name].for_ticket(self._ticket.id)
        if failure.code is ErrorCode.OVER_BUDGET:
            self._stop_spending(task)
            return
        if self._is_too_late(step):
            self._skip(step, task, failure.code)
            return
        reachable = task.agent in staff.agents or staff.awaited
        if failure.code.retryable and task.retries < step.retries and reachable:
            self._note(task, failure.code, Recovery.RETRY)
            pause = step.backoff * 2**task.retries + MAX_JITTER * chance(task.id)
            self._update.wait(task, until=self._in(pause, step), id=None, retries=task.retries + 1)
            return
        given_up = (*task.given_up, task.agent) if task.agent else task.given_up
        other = next((agent for agent in staff.agents if agent not in given_up), None)
        for remedy in map(Recovery, step.fallback):
            if remedy is Recovery.ANOTHER_AGENT and other:
                self._note(task, failure.code, remedy)
                self._ask(step, replace(task, retries=0, given_up=given_up), other)
                return
            if remedy is Recovery.RULES and (
                answer := skill_named(step.skill).fallback(self._ticket, self._policy)
            ):
                self._note(task, failure.code, remedy)
                self._ticket.context.by_rules += (step.name,)
                self._end(step, task, answer)
                return
        if step.optional:
            self._skip(step, task, failure.code)
        else:
            self._note(task, failure.code, Recovery.PERSON)
            detail = f"The {step.name} step failed with {failure.code} ({failure.detail})."
            self._update.hand_off(HandoffReason.STEP_FAILED, detail)

    def _stop_spending(self, task: StepWait) -> None:
        self._note(task, ErrorCode.OVER_BUDGET, Recovery.PERSON)
        ticket, limits = self._ticket, self._policy.cost
        detail = (
            f"The {task.step} step cannot be paid for: {ticket.cost.tokens:,} of "
            f"{limits.max_tokens:,} tokens and {ticket.context.calls} of {limits.max_calls} calls "
            "are spent."
        )
        self._update.hand_off(HandoffReason.OVER_BUDGET, detail)

    def _is_too_late(self, step: Step) -> bool:
        return step.optional and self._update.now >= self._limit(step)

    def _skip(self, step: Step, task: StepWait, cause: ErrorCode) -> None:
        self._note(task, cause, Recovery.SKIP)
        self._end(step, task, None)

    def _end(
        self, step: Step, task: StepWait, answer: Payload | None, method: str | None = None
    ) -> None:
        ticket, context, agent = self._ticket, self._ticket.context, task.agent or ORCHESTRATOR
        self._update.stop_waiting(task)
        ticket.done += (step.name,)
        match answer:
            case DraftRejected():
                self._redraft(answer)
            case PlanSuggested():
                planning.weigh_suggestion(self._update, task, answer, self._roster)
            case IntentClassified():
                self._embedding = answer.embedding
                context.plan = context.plan or self._policy.playbook.plan_for.get(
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
        plan = planning.plan_of(ticket, self._policy)
        again = {s.name for s in plan if s.skill in (Skill.DRAFT_REPLY, Skill.CHECK_DRAFT)}
        ticket.pending, ticket.done = (), tuple(name for name in ticket.done if name not in again)

    def _note(self, task: StepWait, cause: ErrorCode, remedy: Recovery) -> None:
        note = StepRemedied(step=task.step, agent=task.agent, cause=cause, remedy=remedy)
        self._update.say(note, to=ORCHESTRATOR, about=f"{task.step}:{task.attempt}:{remedy}")

    def _in(self, seconds: float, step: Step) -> datetime:
        """That long from now, but within the step's part of the budget."""
        return min(self._update.now + timedelta(seconds=seconds), self._limit(step))

    def _limit(self, step: Step) -> datetime:
        """An optional step leaves half of the budget to the others."""
        assert self._ticket.deadline
        return self._ticket.deadline - timedelta(seconds=self._policy.budget / 2 * step.optional)
