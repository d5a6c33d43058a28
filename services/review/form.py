"""What a reviewer's browser sends, and the decision that it stands for."""

import time
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field

from deskhand.contracts.facts import Draft
from deskhand.contracts.ids import derive_id
from deskhand.contracts.refusal import Conflict
from deskhand.contracts.text import OptionalLabel
from deskhand.contracts.ticket import TicketState
from deskhand.contracts.vocabulary import Stage
from deskhand.desk.decisions import CHANGED
from deskhand.desk.desk import TAKEN_OVER
from deskhand.desk.requests import Approve, Ask, Close, Decision, Edit
from deskhand.language.promises import says_done
from deskhand.services.review.translation import N_

LONGEST_LOOK = 1_800
"""A page that was open for more seconds was left alone for most of them."""


def _as_typed(text: str) -> str:
    """Browsers send each line break as CRLF."""
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


Typed = Annotated[str, AfterValidator(_as_typed)]


class DecisionForm(BaseModel):
    round: int
    opened_at: Annotated[int, Field(ge=0, lt=2**40)] = 0
    action: Literal["send", "act", "ask", "close"] = "send"
    reply: Typed = ""
    offered: str = ""
    """A digest of what was in the box at first."""
    question: Typed = ""
    minor: bool = False
    by_hand: bool = False
    corrects: bool = False
    """The intent is to become `intent`. If that is empty, it is none of the known ones."""
    intent: OptionalLabel = None
    article: OptionalLabel = None

    @classmethod
    def untouched(cls, ticket: TicketState) -> Self:
        text = _as_typed(ticket.context.draft.text) if ticket.context.draft else ""
        return cls(
            round=ticket.round, opened_at=int(time.time()), reply=text, offered=derive_id(text)
        )

    def carried_to(self, fresh: Self) -> Self:
        """The reviewer's work, on the ticket as it is now. A draft that they left alone is not."""
        reply = fresh.reply if derive_id(self.reply) == self.offered else self.reply
        return self.model_copy(
            update={"round": fresh.round, "offered": fresh.offered, "reply": reply}
        )

    def decision(self, ticket: TicketState) -> Decision:
        """A button sends what is in the box, so an edit can never be lost to "approve".

        Raises Conflict or ValidationError.
        """
        if ticket.round != self.round or ticket.stage is not Stage.NEEDS_HUMAN:
            raise Conflict(CHANGED)
        seconds = min(max(0, time.time() - self.opened_at), LONGEST_LOOK) if self.opened_at else 0
        if self.action == "close":
            return Close(decision="close", round=self.round, seconds=seconds)
        if ticket.taken_over_by:
            raise Conflict(TAKEN_OVER)
        if self.action != "ask":
            return self._answer(ticket.context.draft, seconds)
        if not self.question:
            raise Conflict(N_("Write your question first."))
        return Ask(decision="ask", round=self.round, seconds=seconds, reply=self.question)

    def _answer(self, draft: Draft | None, seconds: float) -> Approve | Edit:
        if not self.reply:
            raise Conflict(N_("Write a reply first, or close the ticket without one."))
        acts, proposed = self.action == "act", bool(draft and draft.action)
        unchanged = draft is not None and _as_typed(draft.text) == self.reply
        if unchanged and acts == proposed and not (self.corrects or self.article):
            return Approve(decision="approve", round=self.round, seconds=seconds)
        if proposed and not acts and not self.by_hand and says_done(self.reply):
            raise Conflict(
                N_(
                    "Your reply says that something was done, but the action would not be made. "
                    "Change the reply, or tick that you have made it yourself."
                )
            )
        return Edit(
            decision="edit",
            round=self.round,
            seconds=seconds,
            reply=self.reply,
            minor=unchanged or (self.minor and not self.article),
            articles=(self.article,) if self.article else (),
            action="by_hand" if self.by_hand and not acts else acts,
            **({"intent": self.intent} if self.corrects else {}),
        )
