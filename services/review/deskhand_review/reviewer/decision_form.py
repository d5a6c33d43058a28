"""What a reviewer's browser sends, and the decision that it stands for."""

import time
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field

from deskhand.contracts.enums import ActionMode, Stage
from deskhand.contracts.facts import Draft
from deskhand.contracts.ids import derive_id
from deskhand.contracts.refusal import Conflict
from deskhand.contracts.text import OptionalLabel
from deskhand.contracts.ticket import TicketState
from deskhand.features.tickets.action_consistency import refuse_possible_contradiction
from deskhand.features.tickets.decisions import CHANGED
from deskhand.features.tickets.requests import Approve, Ask, Close, Decision, Edit
from deskhand.features.tickets.service import TAKEN_OVER
from deskhand_review.web.translation import N_

MAX_REVIEW_SECONDS = 1_800
"""A page that was open for more seconds was left alone for most of them."""


def _as_typed(text: str) -> str:
    """Browsers send each line break as CRLF."""
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


Typed = Annotated[str, AfterValidator(_as_typed)]


class DecisionForm(BaseModel):
    round: int
    opened_at: Annotated[float, Field(ge=0, lt=2**40)] = 0
    action: Literal["send", "act", "act_earlier", "ask", "close"] = "send"
    reply: Typed = ""
    offered: str = ""
    """A digest of what was in the box at first."""
    proposed: str = ""
    """A digest of the action that the page proposed, and so that the text was written for."""
    question: Typed = ""
    minor: bool = False
    by_hand: bool = False
    checked: bool = False
    corrects: bool = False
    """The intent is to become `intent`. If that is empty, it is none of the known ones."""
    intent: OptionalLabel = None
    article: OptionalLabel = None

    @classmethod
    def untouched(cls, ticket: TicketState) -> Self:
        draft = ticket.context.approvable
        text = _as_typed(draft.text) if draft else ""
        return cls(
            round=ticket.round,
            opened_at=time.time(),
            reply=text,
            offered=derive_id(text),
            proposed=derive_id(draft.action) if draft and draft.action else "",
        )

    def carried_to(self, fresh: Self) -> Self:
        """Return the reviewer's work on the ticket as it is now.

        A draft that they left alone is replaced. So is all that they did for another action.
        """
        if self.proposed != fresh.proposed:
            return fresh
        reply = self.typed or fresh.reply
        return self.model_copy(
            update={"round": fresh.round, "offered": fresh.offered, "reply": reply}
        )

    @property
    def typed(self) -> str:
        """The text in the box, if the reviewer has changed it."""
        return "" if derive_id(self.reply) == self.offered else self.reply

    def decision(self, ticket: TicketState) -> Decision:
        """A button sends what is in the box, so an edit can never be lost to "approve".

        Raises Conflict or ValidationError.
        """
        if ticket.round != self.round or ticket.stage is not Stage.NEEDS_HUMAN:
            raise Conflict(CHANGED)
        looked = min(max(0, time.time() - self.opened_at), MAX_REVIEW_SECONDS)
        seconds = looked if self.opened_at else 0
        if self.by_hand and self.action in ("ask", "close"):
            raise Conflict(N_("An action that you made yourself is recorded only with a reply."))
        if self.action == "close":
            return Close(decision="close", round=self.round, seconds=seconds)
        if ticket.taken_over_by:
            raise Conflict(TAKEN_OVER)
        if not self.checked:
            refuse_possible_contradiction(
                ticket, self.question if self.action == "ask" else self.reply, self._mode
            )
        if self.action != "ask":
            return self._answer(ticket.context.approvable, seconds)
        if not self.question:
            raise Conflict(N_("Write your question first."))
        return Ask(
            decision="ask",
            round=self.round,
            seconds=seconds,
            reply=self.question,
            checked=self.checked,
        )

    @property
    def _mode(self) -> ActionMode | None:
        if self.by_hand:
            return ActionMode.RECORD
        return ActionMode.PERFORM if self.action in ("act", "act_earlier") else None

    def _answer(self, draft: Draft | None, seconds: float) -> Approve | Edit:
        if not self.reply:
            raise Conflict(N_("Write a reply first, or close the ticket without one."))
        as_proposed = self._mode == (ActionMode.PERFORM if draft and draft.action else None)
        unchanged = draft is not None and _as_typed(draft.text) == self.reply
        if unchanged and as_proposed and not (self.corrects or self.article):
            return Approve(decision="approve", round=self.round, seconds=seconds)
        action: bool | Literal["by_hand", "earlier"] = self.action == "act"
        if self.by_hand or self.action == "act_earlier":
            action = "by_hand" if self.by_hand else "earlier"
        return Edit(
            decision="edit",
            round=self.round,
            seconds=seconds,
            reply=self.reply,
            checked=self.checked,
            minor=unchanged or (self.minor and not self.article),
            articles=(self.article,) if self.article else (),
            action=action,
            **({"intent": self.intent} if self.corrects else {}),
        )
