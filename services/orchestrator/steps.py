"""Takes a ticket through the plan's steps, and through their fallbacks when they fail."""

from datetime import datetime, timedelta

from deskhand.contracts.facts import Embedding, Reply
from deskhand.contracts.ids import derive_id
from deskhand.contracts.payloads import (
    Arbitrated,
    DraftRejected,
    Failed,
    IntentClassified,
    Payload,
    StepRemedied,
)
from deskhand.contracts.ticket import PendingTask
from deskhand.contracts.vocabulary import (
    ORCHESTRATOR,
    ErrorCode,
    HandoffReason,
    Remedy,
    Skill,
    Stage,
)
from deskhand.services.orchestrator import skills
from deskhand.services.orchestrator.arbitration import arbitrate
from deskhand.services.orchestrator.autonomy import reason_to_hand_off
from deskhand.services.orchestrator.roster import Roster
from deskhand.services.orchestrator.rules import answer_by_rules
from deskhand.services.orchestrator.turn import Turn
from deskhand.settings import Policy, Step

MAX_JITTER = 0.5
LOOK_AGAIN_SECONDS = 1
PLAN_CHANGED = "The plan changed while this ticket was in it."


class Steps:
    def __init__(self, turn: Turn, policy: Policy, roster: Roster) -> None:
        self._turn = turn
        self._ticket = turn.ticket
        self._policy = policy
        self._roster = roster
        self._embedding: Embedding | None = None

    def proceed(self) -> None:
        """Begin the steps whose needs have ended. After the last, send the draft or hand off."""
        ticket, turn = self._ticket, self._turn
        while not ticket.stage.at_rest and (step := self._next_step()):
            if step.skill is not Skill.DRAFT_REPLY or self._choose_evidence():
                self._dispatch(step, PendingTask(step=step.name, since=turn.now, due_at=turn.now))
        if ticket.stage.at_rest or ticket.pending:
            return
        if (draft := ticket.context.draft) is None:
            turn.hand_off(HandoffReason.STEP_FAILED, PLAN_CHANGED)
        elif handoff := reason_to_hand_off(ticket, self._policy):
            turn.hand_off(handoff.reason, handoff.detail)
        else:
            turn.complete(Reply(text=draft.text, citations=draft.citations, automatic=True))

    def take_answer(self, task: PendingTask, answer: Payload) -> None:
        if step := self._step_of(task):
            failure = answer if isinstance(answer, Failed) else skills.objection(step.skill, answer)
            if failure:
                self._recover(step, task, failure)
            else:
                self._end(step, task, answer)
            self.proceed()

    def time_out(self, task: PendingTask) -> None:
        self.take_answer(task, Failed(code=ErrorCode.TIMEOUT, detail="no answer in time"))

    def resume(self, task: PendingTask) -> None:
        if step := self._step_of(task):
            self._dispatch(step, task)
            self.proceed()

    def stop_storm(self, task: PendingTask, alert: Failed) -> None:
        self._note(task, alert.code, Remedy.PERSON)
        detail = f"Agents kept talking in the {task.step} step: {alert.detail}."
        self._turn.hand_off(HandoffReason.MESSAGE_STORM, detail)

    def _next_step(self) -> Step | None:
        done, pending = self._ticket.done, [task.step for task in self._ticket.pending]
        if len(pending) >= self._policy.max_parallel_steps:
            return None
        waiting = (step for step in self._policy.plan if step.name not in (*done, *pending))
        return next((step for step in waiting if all(need in done for need in step.needs)), None)

    def _step_of(self, task: PendingTask) -> Step | None:
        step = next((step for step in self._policy.plan if step.name == task.step), None)
        if step is None:
            self._turn.hand_off(HandoffReason.STEP_FAILED, PLAN_CHANGED)
        return step

    def _choose_evidence(self) -> bool:
        """Arbitrate. If nothing is worth drafting from, hand off and return False."""
        context, rules = self._ticket.context, self._policy.arbitration
        self._ticket.stage = Stage.EVIDENCE_GATHERED
        if context.proposals:
            context.arbitration = arbitrate(context.proposals, rules)
            self._turn.say(Arbitrated(arbitration=context.arbitration), to=ORCHESTRATOR)
            if context.arbitration.scores[0].score >= rules.min_score:
                return True
        detail = "No article or past ticket matches well enough to draft from."
        self._turn.hand_off(HandoffReason.NO_EVIDENCE, detail)
        return False

    def _dispatch(self, step: Step, task: PendingTask) -> None:
        """Ask the agent that this step is with, or else the best, or wait a little for one."""
        staff = self._roster[step.name]
        if staff.dropped or self._is_too_late(step):
            self._skip(step, task, ErrorCode.OVERLOADED if staff.dropped else ErrorCode.TIMEOUT)
        elif task.agent and task.agent in staff.agents:
            self._ask(step, task, task.agent)
        elif staff.first and not task.agent:
            self._ask(step, task, staff.first)
        elif staff.awaited:
            self._turn.wait(task, until=self._in(LOOK_AGAIN_SECONDS, step), id=None)
        else:
            detail = f"no live agent can {step.skill.replace('_', ' ')}"
            self._recover(step, task, Failed(code=ErrorCode.NO_AGENT, detail=detail))

    def _ask(self, step: Step, task: PendingTask, agent: str) -> None:
        payload = skills.task(step.skill, self._ticket, task.attempt + 1, self._embedding)
        self._turn.ask(task, payload, agent=agent, reply_by=self._in(step.timeout, step))

    def _recover(self, step: Step, task: PendingTask, failure: Failed) -> None:
        """The same agent again, then the step's fallbacks in order, then skip or a person."""
        staff = self._roster[step.name]
        if self._is_too_late(step):
            self._skip(step, task, failure.code)
            return
        reachable = task.agent in staff.agents or staff.awaited
        if failure.code.retryable and task.retries < step.retries and reachable:
            self._note(task, failure.code, Remedy.RETRY)
            pause = step.backoff * 2**task.retries + self._jitter(task)
            self._turn.wait(task, until=self._in(pause, step), id=None, retries=task.retries + 1)
            return
        given_up = (*task.given_up, task.agent) if task.agent else task.given_up
        other = next((agent for agent in staff.agents if agent not in given_up), None)
        for remedy in map(Remedy, step.fallback):
            if remedy is Remedy.ANOTHER_AGENT and other:
                self._note(task, failure.code, remedy)
                self._ask(step, task.model_copy(update={"retries": 0, "given_up": given_up}), other)
                return
            if remedy is Remedy.RULES and (
                answer := answer_by_rules(step.skill, self._ticket, self._policy)
            ):
                self._note(task, failure.code, remedy)
                self._ticket.context.by_rules += (step.name,)
                self._end(step, task, answer)
                return
        if step.optional:
            self._skip(step, task, failure.code)
        else:
            self._note(task, failure.code, Remedy.PERSON)
            detail = f"The {step.name} step failed with {failure.code} ({failure.detail})."
            self._turn.hand_off(HandoffReason.STEP_FAILED, detail)

    def _is_too_late(self, step: Step) -> bool:
        return step.optional and self._turn.now >= self._limit(step)

    def _skip(self, step: Step, task: PendingTask, cause: ErrorCode) -> None:
        self._note(task, cause, Remedy.SKIP)
        self._end(step, task, None)

    def _end(self, step: Step, task: PendingTask, answer: Payload | None) -> None:
        self._turn.stop_waiting(task)
        self._ticket.done += (step.name,)
        if isinstance(answer, DraftRejected):
            self._turn.hand_off(HandoffReason.DRAFT_REJECTED, " ".join(answer.reasons))
        elif answer:
            skills.record(self._ticket, task.agent or ORCHESTRATOR, answer)
            if isinstance(answer, IntentClassified):
                self._embedding = answer.embedding

    def _note(self, task: PendingTask, cause: ErrorCode, remedy: Remedy) -> None:
        note = StepRemedied(step=task.step, agent=task.agent, cause=cause, remedy=remedy)
        self._turn.say(note, to=ORCHESTRATOR, about=f"{task.step}:{task.attempt}:{remedy}")

    def _jitter(self, task: PendingTask) -> float:
        """It differs between tasks, but not between two runs of this function."""
        return MAX_JITTER * int(derive_id(task.id)[:4], 16) / 0x10000

    def _in(self, seconds: float, step: Step) -> datetime:
        """That long from now, but within the step's part of the budget."""
        return min(self._turn.now + timedelta(seconds=seconds), self._limit(step))

    def _limit(self, step: Step) -> datetime:
        """An optional step leaves half of the budget to the others."""
        assert self._ticket.deadline
        return self._ticket.deadline - timedelta(seconds=self._policy.budget / 2 * step.optional)
