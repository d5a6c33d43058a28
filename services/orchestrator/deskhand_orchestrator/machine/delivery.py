"""Gets a reply to the customer: at once, or when its action is confirmed. Checks a sample after."""

from dataclasses import replace
from datetime import timedelta

from deskhand.contracts.after_sales import Action, Effect
from deskhand.contracts.enums import EFFECTS, ActionMode, EffectState, HandoffReason, Skill, Stage
from deskhand.contracts.facts import Draft, Reply
from deskhand.contracts.ids import chance
from deskhand.contracts.payloads import ActionSettled, DraftRejected, Payload, PerformAction
from deskhand.contracts.ticket import HeldReply, PendingTask
from deskhand_orchestrator.machine import skills
from deskhand_orchestrator.machine.update import ACTION, INSPECTION, PERSON, TicketUpdate
from deskhand_orchestrator.policies.routing import Roster

SHOP_CALLS = 3
"""The most that one attempt makes: for the order, for an earlier outcome, and for the action."""
LONGEST_PAUSE = 30


class Delivery:
    def __init__(self, update: TicketUpdate, roster: Roster) -> None:
        self._update = update
        self._ticket = update.ticket
        self._roster = roster

    def send(
        self,
        reply: Reply,
        action: Action | None,
        approval: ActionMode | None = None,
        by: str | None = None,
    ) -> None:
        """`approval` is that of the person `by`."""
        update, ticket = self._update, self._ticket
        if action is None:
            update.complete(reply, by)
            self._inspect(reply)
            return
        ticket.stage, ticket.pending = Stage.ACTING, ()
        ticket.held = HeldReply(
            reply=reply,
            action=action,
            mandate=approval or ActionMode.PERFORM,
            approved_at=update.now if approval else None,
            approved_by=by,
            confirmed=ticket.context.confirmed,
            turn=ticket.turn,
            asked_at=ticket.asked_at,
            until=update.now + timedelta(seconds=update.policy.budget),
        )
        self._note(Effect(action=action, state=EffectState.PENDING))
        self.ask_for_action(update.begin(ACTION))

    def ask_for_action(self, task: PendingTask) -> None:
        """Asking again is safe: the effects service answers from its record."""
        update, held = self._update, self._ticket.held
        assert held
        if update.now >= held.until:
            detail = "No confirmation came in time."
            self._settle(Effect(action=held.action, state=EffectState.UNKNOWN, detail=detail))
            return
        overtaken = held.turn != self._ticket.turn or self._ticket.taken_over_by
        withdrawn = overtaken and held.mandate is not ActionMode.RECORD
        request = PerformAction(
            attempt=task.attempt + 1,
            action=held.action,
            asked_at=held.asked_at,
            approved_at=held.approved_at,
            confirmed=held.confirmed,
            mandate=ActionMode.WITHDRAW if withdrawn else held.mandate,
        )
        patience = timedelta(seconds=SHOP_CALLS * update.policy.shop.timeout)
        update.ask(task, request, agent=EFFECTS, reply_by=min(update.now + patience, held.until))

    def hear_of_action(self, task: PendingTask | None, answer: Payload) -> None:
        """With no `task` the answer is late, and only a confirmation is still news."""
        effect = answer.effect if isinstance(answer, ActionSettled) else None
        held = self._ticket.held
        if effect and effect.state is EffectState.DONE:
            self._note(effect)
            if held and held.action == effect.action:
                self._settle(effect)
        elif task and effect and effect.state is not EffectState.PENDING:
            self._settle(effect)
        elif task and held:
            pause = timedelta(seconds=min(2 ** (task.attempt - 1), LONGEST_PAUSE))
            self._update.wait(task, until=min(self._update.now + pause, held.until), id=None)

    def hear_of_inspection(self, task: PendingTask, answer: Payload) -> None:
        self._update.stop_waiting(task)
        if isinstance(answer, DraftRejected):
            self._ticket.context.findings = answer.reasons
            self._update.ask_for_review(self._update.begin(PERSON))

    def _settle(self, effect: Effect) -> None:
        update, held, action = self._update, self._ticket.held, effect.action
        assert held
        self._note(effect)
        if self._ticket.taken_over_by:
            self._leave(effect)
            return
        if held.turn != self._ticket.turn:  # the new turn has no draft, so offer the held one
            self._ticket.context.draft = Draft(
                text=held.reply.text,
                citations=held.reply.citations or (action.order_id,),
                language=None,
                action=None if effect.state is EffectState.DONE else action,
            )
        if effect.state is EffectState.REFUSED:
            update.hand_off(HandoffReason.ACTION_REFUSED, f"Nothing was done. {effect.detail}")
        elif effect.state is EffectState.UNKNOWN:
            detail = f"The {action} may or may not have been made. {effect.detail}"
            update.hand_off(HandoffReason.ACTION_UNKNOWN, f"{detail} Look in the shop first.")
        elif held.turn == self._ticket.turn:
            self.send(held.reply, None, by=held.approved_by)
        else:
            detail = f"The {action} was made. The customer wrote again before they were told."
            update.hand_off(HandoffReason.ACTION_OVERTAKEN, detail)

    def _leave(self, effect: Effect) -> None:
        """Whoever took over must learn of money that has moved, or they might pay again."""
        update, person = self._update, self._ticket.taken_over_by
        if effect.state is EffectState.REFUSED:
            update.step_back(HandoffReason.TAKEN_OVER, f"{person} has it in the helpdesk.")
            return
        self._ticket.context.draft = None
        done = effect.state is EffectState.DONE
        update.hand_off(
            HandoffReason.ACTION_OVERTAKEN if done else HandoffReason.ACTION_UNKNOWN,
            f"The {effect.action} {'was' if done else 'may have been'} made as {person} took over "
            "in the helpdesk. Tell them, and close this.",
        )

    def _note(self, effect: Effect) -> None:
        """Record what is known of an action. That it is done is final, and is told once."""
        ticket = self._ticket
        if effect.action in ticket.made:
            return
        others = (known for known in ticket.effects if known.action != effect.action)
        ticket.effects = (*others, effect)
        if effect.state is EffectState.DONE:
            ticket.untold += (effect,)

    def _inspect(self, reply: Reply) -> None:
        """Only a reply that still rests on the evidence can be checked against it."""
        update, ticket, context = self._update, self._ticket, self._ticket.context
        if chance(ticket.id, ticket.turn, INSPECTION) >= update.policy.inspection_share:
            return
        checks = (step for step in update.policy.playbook.main if step.skill is Skill.CHECK_DRAFT)
        step, draft = next(checks, None), context.draft
        if not (step and draft and context.arbitration and reply.citations == draft.citations):
            return
        if agent := self._roster[step.name].first:
            asked = replace(ticket, messages=ticket.messages[:-1])
            request = skills.check(asked, draft.model_copy(update={"text": reply.text}), attempt=1)
            reply_by = update.now + timedelta(seconds=step.timeout)
            update.ask(update.begin(INSPECTION), request, agent=agent, reply_by=reply_by)
