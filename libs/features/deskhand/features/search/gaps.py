"""Finds knowledge gaps: groups of similar tickets that no article answered.

No model library is imported until there are questions to group.
"""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import select

from deskhand.contracts.base import Contract
from deskhand.contracts.documents import Article
from deskhand.contracts.enums import HandoffReason
from deskhand.contracts.envelope import Envelope
from deskhand.contracts.payloads import ReviewerDecided
from deskhand.contracts.ticket import TicketState, summarise
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection
from deskhand.infra.store.tables.orchestrator import trail
from deskhand.infra.store.tickets import TicketFilter, find_tickets, load_tickets
from deskhand.language.privacy.masking import mask

if TYPE_CHECKING:
    from deskhand.infra.embeddings.embedder import Embedder

MAX_QUESTIONS = 2_000
"""Time and memory grow with its square."""
QUESTION_LENGTH = 500
PAGE = 200
WEAK = 0.5
"""An article with less than an even chance of being the answer is none."""
EXAMPLES = 3

_FAULTS = (
    HandoffReason.STEP_FAILED,
    HandoffReason.OUT_OF_TIME,
    HandoffReason.OVER_BUDGET,
    HandoffReason.MESSAGE_STORM,
)


class UnansweredTicket(NamedTuple):
    ticket_id: str
    text: str


class Example(Contract):
    ticket_id: str
    summary: str


class Gap(Contract):
    """A group of similar tickets that no article answered."""

    size: int
    terms: tuple[str, ...]
    examples: tuple[Example, ...]
    """The most typical first."""


class Gaps(Contract):
    """The knowledge gaps among the latest tickets."""

    tickets: int
    """How many of the latest were read."""
    unanswered: int
    groups: tuple[Gap, ...]
    """The largest first. A question that is like no other is in none."""


async def find_gaps(database: Database, embedder: Embedder, *, last: int, top: int) -> Gaps:
    read, questions = await unanswered(database, last=last)
    groups = await asyncio.to_thread(group, questions, embedder, top=top)
    return Gaps(tickets=read, unanswered=len(questions), groups=groups)


async def unanswered(database: Database, *, last: int) -> tuple[int, list[UnansweredTicket]]:
    """Return how many of the `last` tickets were read, and up to MAX_QUESTIONS unanswered ones."""
    questions: list[UnansweredTicket] = []
    read, before = 0, None
    while limit := min(PAGE, last - read, MAX_QUESTIONS - len(questions)):
        ids = await find_tickets(database, TicketFilter(), before=before, limit=limit)
        if not ids:
            break
        stored = await load_tickets(database, ids)
        gone = await _deleted_articles(database, [ticket for ticket, _ in stored.values()])
        lacking = {key for key, (ticket, _) in stored.items() if _lacks_article(ticket, gone)}
        questions += (
            UnansweredTicket(key, mask(stored[key].state.opening[:QUESTION_LENGTH]))
            for key in sorted(lacking - await _with_reviewer_articles(database, lacking))
        )
        read, before = read + len(ids), ids[-1]
    return read, questions


async def _deleted_articles(database: Database, tickets: Sequence[TicketState]) -> set[str]:
    """Return those that the tickets found or cited and that are deleted, such as the demo's."""
    named = {hit.id for ticket in tickets for hit in ticket.context.articles}
    named |= {citation for t in tickets for reply in t.answers for citation in reply.citations}
    stored = await Collection(database, Article).find_all(named)
    return {key for key, article in stored.items() if article is None}


async def _with_reviewer_articles(database: Database, ids: set[str]) -> set[str]:
    """Return the tickets for which a reviewer named an article."""
    query = select(trail.c.envelope).where(
        database.among(trail.c.conversation_id, ids),
        database.as_json(trail.c.envelope)["payload"]["kind"].as_string() == "reviewer_decided",
    )
    async with database.read() as connection:
        messages = map(Envelope.model_validate_json, await connection.scalars(query))
    return {
        message.conversation_id
        for message in messages
        if isinstance(message.payload, ReviewerDecided) and message.payload.articles
    }


def _lacks_article(ticket: TicketState, deleted: set[str]) -> bool:
    """Return whether no article answers the ticket.

    A reply's citations decide it, and until there is a reply, the search's best hit does.
    """
    context = ticket.context
    if context.claim or context.question:  # a matter of the customer's orders
        return False
    if replies := ticket.answers:
        cited = {citation for reply in replies for citation in reply.citations}
        past = {hit.id for hit in context.similar} - {hit.id for hit in context.articles}
        return cited <= past | deleted
    searched = context.handoff is not None and context.handoff.reason not in _FAULTS
    return searched and all(hit.score < WEAK or hit.id in deleted for hit in context.articles)


def group(
    questions: Sequence[UnansweredTicket], embedder: Embedder, *, top: int
) -> tuple[Gap, ...]:
    """Return the `top` largest groups. Blocks while it computes."""
    if len(questions) < 2:
        return ()
    from deskhand.features.search.grouping import largest_groups

    return tuple(
        Gap(size=len(rows), terms=terms, examples=_examples([questions[row] for row in rows]))
        for rows, terms in largest_groups([text for _, text in questions], embedder, top=top)
    )


def _examples(questions: Sequence[UnansweredTicket]) -> tuple[Example, ...]:
    distinct: dict[str, Example] = {}
    for key, text in questions:
        summary = summarise(None, text)
        distinct.setdefault(summary.casefold(), Example(ticket_id=key, summary=summary))
    return tuple(distinct.values())[:EXAMPLES]
