"""What a reviewer's browser sends, and the decision that it stands for."""

import time
from typing import Literal

from pydantic import BaseModel

from deskhand.contracts.ticket import TicketState
from deskhand.desk import Conflict
from deskhand.desk.requests import Approve, Close, Decision, Edit
from deskhand.language.promises import says_done

LONGEST_LOOK = 1_800
"""A page that was open for more seconds was left alone for most of them."""


class DecisionForm(BaseModel):
    form_token: str
    round: int
    opened_at: int = 0
    action: Literal["send", "act", "close"]
    reply: str = ""
    minor: bool = False
    by_hand: bool = False

    @property
    def text(self) -> str:
        """Browsers send each line break as CRLF."""
        return self.reply.replace("\r\n", "\n").strip()

    def decision(self, ticket: TicketState) -> Decision:
        """A button sends what is in the box, so an edit can never be lost to "approve"."""
        draft, acts = ticket.context.draft, self.action == "act"
        seconds = min(max(0, time.time() - self.opened_at), LONGEST_LOOK) if self.opened_at else 0
        if self.action == "close":
            return Close(decision="close", round=self.round, seconds=seconds)
        if not self.text:
            raise Conflict("Write a reply first, or close the ticket without one.")
        unchanged = draft is not None and draft.text == self.text
        if draft and unchanged and acts == bool(draft.action):
            return Approve(decision="approve", round=self.round, seconds=seconds)
        if draft and draft.action and not acts and not self.by_hand and says_done(self.text):
            raise Conflict(
                f"Your reply says that something was done, but no {draft.action.kind} would be "
                "made. Change the reply, or tick that you have made it yourself."
            )
        return Edit(
            decision="edit",
            round=self.round,
            seconds=seconds,
            reply=self.text,
            minor=self.minor or unchanged,
            action="by_hand" if self.by_hand and not acts else acts,
        )
