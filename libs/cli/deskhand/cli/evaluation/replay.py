"""Runs recorded tickets again in a sandbox, and says at which steps they differ."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import batched
from typing import NamedTuple

from rich.progress import Progress

from deskhand.cli.evaluation.recording import ALONE, RecordedStep, RecordedTurn, turns_of
from deskhand.cli.evaluation.sandbox import UNTIL_AT_REST, start_sandbox
from deskhand.cli.evaluation.snapshot import copy_actions, copy_knowledge, copy_tickets
from deskhand.contracts.base import Contract
from deskhand.contracts.documents import Order, PastTicket
from deskhand.contracts.enums import ActionMode, Cue, Stage
from deskhand.contracts.ids import lesson_id
from deskhand.contracts.payloads import CustomerWrote
from deskhand.contracts.ticket import summarise
from deskhand.features.tickets import TicketService
from deskhand.features.tickets.requests import (
    Approve,
    Ask,
    Close,
    Decision,
    Edit,
    NewMessage,
    NewTicket,
)
from deskhand.infra.settings import Settings
from deskhand.infra.store import Database
from deskhand.infra.store.documents import Collection
from deskhand.infra.store.tickets import TicketFilter, find_tickets, load_trails
from deskhand.language.privacy.masking import mask
from deskhand.shell import Runtime, Service
from deskhand_history.agent import MAX_EARLIER_TICKETS

WAVE = 25


class StepDifference(Contract):
    step: RecordedStep
    before: str | None
    after: str | None
    """Null: the step found nothing, or was not reached."""


class Replayed(Contract):
    """How one ticket's replay differs from its recording."""

    id: str
    summary: str
    turn: int
    """The first that changed, or else the last that was compared."""
    first_change: RecordedStep | None
    changes: Sequence[StepDifference]


class Recording(NamedTuple):
    """A stored ticket's turns."""

    id: str
    turns: Sequence[RecordedTurn]

    @property
    def customer(self) -> str | None:
        return self.turns[0].wrote.customer_id


class _Lesson(NamedTuple):
    """What a review taught."""

    at: datetime
    ticket: PastTicket


async def load_recordings(database: Database, ids: Sequence[str]) -> list[Recording]:
    """Load those of the tickets that have come to rest at least once, the oldest first."""
    recordings = []
    for chunk in batched(sorted(set(ids)), 200, strict=False):
        trails = defaultdict(list)
        for message in await load_trails(database, chunk):
            trails[message.conversation_id].append(message)
        recordings += [Recording(key, turns_of(trails[key])) for key in chunk]
    return [r for r in recordings if any(t.rested and not t.wrote.expect for t in r.turns)]


async def replay(
    source: Database,
    recordings: Sequence[Recording],
    settings: Settings,
    services: Sequence[type[Service]],
    progress: Progress,
) -> list[Replayed]:
    """Run the recordings again in a sandbox, and return how each differs.

    What these tickets' reviews taught is held back until the moment when it was first known.

    So no ticket meets its own review, and each meets those that it met before.
    """
    lessons = await _lessons(source, recordings)

    async def populate(runtime: Runtime) -> None:
        await copy_knowledge(
            source,
            runtime.database,
            customers={r.customer for r in recordings if r.customer},
            excluding={lesson.ticket.id for lesson in lessons},
        )
        await copy_actions(source, runtime.database, excluding={r.id for r in recordings})
        await copy_tickets(source, runtime.database, await _earlier_tickets(source, recordings))
        if settings.shop.orders_url:  # the shop is not asked, so its answers of then stand in
            orders = {t.order.id: t.order for r in recordings for t in r.turns if t.order}
            await Collection(runtime.database, Order).put(list(orders.values()))

    replayed: list[Replayed] = []
    settings = settings.model_copy(update={"learn_from_reviews": False})
    async with start_sandbox(settings, services, populate=populate) as sandbox:
        database = sandbox.runtime.database
        bar = progress.add_task("Tickets", total=len(recordings))
        for known, wave in _waves(recordings, lessons):
            if known:
                async with database.transaction() as connection:
                    await Collection(database, PastTicket).write(connection, known)
                await sandbox.catch_up()
            replayed += await asyncio.gather(
                *(_rerun(sandbox.ticket_service, ticket) for ticket in wave)
            )
            progress.advance(bar, len(wave))
    return replayed


async def _lessons(source: Database, recordings: Sequence[Recording]) -> list[_Lesson]:
    history = Collection(source, PastTicket)
    return [
        _Lesson(at, taught)
        for recording in recordings
        for turn in recording.turns
        for at, review in turn.reviews
        if (taught := await history.get(lesson_id(recording.id, review.round)))
    ]


async def _earlier_tickets(source: Database, recordings: Sequence[Recording]) -> list[str]:
    """Return the ids of each customer's tickets from before their first replayed one.

    Agents may recall them.
    """
    first = {r.customer: r.id for r in reversed(recordings)}
    return [
        key
        for customer, before in first.items()
        if customer
        for key in await find_tickets(
            source, TicketFilter(customer_id=customer), before=before, limit=MAX_EARLIER_TICKETS
        )
    ]


def _waves(
    recordings: Sequence[Recording], lessons: Sequence[_Lesson]
) -> Iterator[tuple[list[PastTicket], list[Recording]]]:
    """Yield tickets that can run together, each time with what was learnt since the ones before.

    One customer's tickets never can: each may depend on the last.
    """
    held = deque(sorted(lessons, key=lambda lesson: lesson.at))
    known: list[PastTicket] = []
    wave: list[Recording] = []
    for recording in recordings:
        arrival = recording.turns[0].at
        due = []
        while held and held[0].at < arrival:
            due.append(held.popleft().ticket)
        returns = recording.customer and any(r.customer == recording.customer for r in wave)
        if due or returns or len(wave) == WAVE:
            yield known, wave
            known, wave = due, []
        wave.append(recording)
    yield known, wave


async def _rerun(ticket_service: TicketService, recording: Recording) -> Replayed:
    """Replay one ticket.

    It stops at the first turn that changes, as the customer would have gone on differently.
    """
    first = recording.turns[0].wrote
    request = NewTicket(
        **dict(_as_read(first)), subject=first.subject, customer_id=first.customer_id
    )
    ticket = await ticket_service.open(request, key=None, wait=UNTIL_AT_REST)
    for number, turn in enumerate(recording.turns, 1):
        if number > 1:
            message = _as_read(turn.wrote)
            ticket = await ticket_service.write(ticket.id, message, key=None, wait=UNTIL_AT_REST)
        again = turns_of(await ticket_service.lookup.trail(ticket.id))[-1]
        if changes := _changes(turn, again):
            break
        matters = turn is not recording.turns[-1] or any(review.act for _, review in turn.reviews)
        if matters and ticket.stage is Stage.NEEDS_HUMAN and (decision := _decision(turn)):
            await ticket_service.decide(ticket.id, decision, wait=UNTIL_AT_REST)
    return Replayed(
        id=recording.id,
        summary=summarise(None, mask(first.subject or first.body)),
        turn=number,
        first_change=changes[0].step if changes else None,
        changes=changes,
    )


def _as_read(wrote: CustomerWrote) -> NewMessage:
    return NewMessage(body=wrote.cleaned or wrote.body, automatic=Cue.AUTOMATIC in wrote.cues)


def _changes(then: RecordedTurn, now: RecordedTurn) -> list[StepDifference]:
    compared = (
        StepDifference(step=step, before=then.findings.get(step), after=now.findings.get(step))
        for step in RecordedStep
    )
    return [change for change in compared if then.rested and change.before != change.after]


def _decision(turn: RecordedTurn) -> Decision | None:
    """Return the decision that lets a ticket which now waits for a person go on as it did then."""
    if not turn.reviews:
        audited = turn.findings.get(RecordedStep.DECISION) == ALONE
        return Approve(decision="approve") if audited else None
    _, review = turn.reviews[0]
    if review.reply is None:
        return Close(decision="close")
    if review.decision == "ask":
        return Ask(decision="ask", reply=review.reply.text)
    if review.decision == "approve":
        return Approve(decision="approve")
    correction = {"intent": review.intent.label} if review.intent else {}
    return Edit(
        decision="edit",
        reply=review.reply.text,
        minor=review.minor,
        action="by_hand" if review.act is ActionMode.RECORD else review.act is not None,
        **correction,
    )
