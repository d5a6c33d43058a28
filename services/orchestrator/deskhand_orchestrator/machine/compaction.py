"""Keeps a ticket's state small: the middle of a long conversation moves to the trail."""

from collections.abc import Sequence

from deskhand.contracts.conversation import CompactedHistory, Message
from deskhand.contracts.enums import ORCHESTRATOR, Cue
from deskhand.contracts.payloads import ConversationCompacted
from deskhand_orchestrator.machine.update import TicketUpdate

MAX_MESSAGES = 20
KEPT_MESSAGES = 10
MAX_CHARACTERS = 32_000
"""For the messages between the first and the newest, which stay whatever their length."""
FACT_CHARACTERS = 1_000
CITATIONS = 100


def is_long(messages: Sequence[Message]) -> bool:
    """Return whether the messages are too many or too long to keep in the state."""
    return len(messages) > MAX_MESSAGES or _size(messages[1:-1]) > MAX_CHARACTERS


def compact(update: TicketUpdate, *, about: str) -> None:
    """Move the middle of a long conversation to the trail, and keep a summary of it."""
    ticket = update.ticket
    if not is_long(ticket.messages):
        return
    first, *rest = ticket.messages
    kept = rest[-KEPT_MESSAGES:]
    while _size(kept[:-1]) > MAX_CHARACTERS / 2:
        del kept[0]
    moved, unanswered = rest[: -len(kept)], ticket.exchange
    record = update.say(ConversationCompacted(messages=tuple(moved)), to=ORCHESTRATOR, about=about)
    ticket.earlier = _summarise(ticket.earlier or CompactedHistory(), moved, record.msg_id)
    ticket.messages = (first, *kept)
    if len(ticket.exchange) < len(unanswered):
        marked = kept[-1].model_copy(update={"cues": (*kept[-1].cues, Cue.OVERFLOW)})
        ticket.messages = (first, *kept[:-1], marked)


def _size(messages: Sequence[Message]) -> int:
    return sum(len(message.text) for message in messages)


def _summarise(
    earlier: CompactedHistory, moved: Sequence[Message], record: str
) -> CompactedHistory:
    question, answer, citations = earlier.question, earlier.answer, list(earlier.citations)
    for message in moved:
        if message.is_answer:
            answer = message.model_copy(update={"text": message.text[-FACT_CHARACTERS:]})
            citations = [c for c in citations if c not in message.citations] + [*message.citations]
        elif message.raises_a_matter:
            question = message.wording[:FACT_CHARACTERS]
    return CompactedHistory(
        records=(*earlier.records, record),
        citations=tuple(citations[-CITATIONS:]),
        question=question,
        answer=answer,
    )
