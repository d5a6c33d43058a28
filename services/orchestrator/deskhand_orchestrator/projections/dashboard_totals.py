"""Keeps the running totals that the dashboard shows.

A ticket's outcome and cost count in the hour in which it was opened. When they change, the old
ones are taken back, so each ticket counts once. Hand-offs and responses count when they happen.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime

from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.contracts.enums import Author, Stage
from deskhand.contracts.ticket import TicketState
from deskhand.features.dashboard.measures import MILLIONTHS, Measure, TicketOutcome, band, handoff
from deskhand.features.dashboard.totals import Interval, Totals
from deskhand.infra.store import Database
from deskhand_orchestrator.change import Change


class DashboardTotals:
    """The projection that adds each change to the dashboard's totals."""

    def __init__(self, database: Database) -> None:
        self._totals = Totals(database)

    async def write(self, connection: AsyncConnection, changes: Sequence[Change]) -> None:
        """Add to the totals, within the transaction that commits `changes`, so exactly once."""
        await self._totals.add(connection, tally(changes))


def tally(changes: Sequence[Change]) -> Counter[tuple[datetime, str]]:
    """Return what to add, by hour and measure. Trials add nothing."""
    amounts = Counter[tuple[datetime, str]]()
    for before, _, after, _ in changes:
        if after.expect or not (before.stage.at_rest or after.stage.at_rest):
            continue
        for ticket, sign in ((before, -1), (after, 1)):
            if ticket.stage.at_rest:
                opened = Interval.HOUR.start(ticket.messages[0].at)
                for measure, amount in _current_measures(ticket):
                    amounts[opened, measure] += sign * amount
        now = Interval.HOUR.start(after.updated_at)
        for measure, amount in _event_measures(before, after):
            amounts[now, measure] += amount
    return amounts


def _current_measures(ticket: TicketState) -> Iterator[tuple[str, int]]:
    yield _outcome(ticket), 1
    answered = ticket.stage is Stage.COMPLETED and bool(ticket.answers) and not ticket.latest
    yield Measure.ALONE, answered and not ticket.decided
    yield Measure.MONEY, round(ticket.cost.money * MILLIONTHS)
    yield Measure.TOKENS, ticket.cost.tokens


def _outcome(ticket: TicketState) -> TicketOutcome:
    """Return the ticket's outcome.

    The customer has the last word, and a reviewer's reply has citations only if the draft was
    upheld.
    """
    if ticket.verdict_of_customer is False:
        return TicketOutcome.UNHELPFUL
    if ticket.stage is not Stage.COMPLETED:
        return TicketOutcome.WAITING
    if ticket.verdict_of_customer:
        return TicketOutcome.CONFIRMED
    answers = ticket.answers
    if ticket.latest or not answers:
        return TicketOutcome.UNANSWERED
    if answers[-1].author is Author.DESKHAND:
        return TicketOutcome.SILENT
    return TicketOutcome.APPROVED if answers[-1].citations else TicketOutcome.REWRITTEN


def _event_measures(before: TicketState, after: TicketState) -> Iterator[tuple[str, int]]:
    """Yield what a change adds to the backlog, the hand-offs and the response times.

    A response is Deskhand's own, and never a reviewer's.
    """
    waited, waits = (ticket.stage is Stage.NEEDS_HUMAN for ticket in (before, after))
    yield Measure.BACKLOG, waits - waited
    new_turn = before.turn != after.turn
    handed_off = after.context.handoff if waits and (new_turn or not waited) else None
    if handed_off:
        yield handoff(handed_off.reason), 1
    reviewed = before.action_wait and before.action_wait.held.approved_at
    at_work = new_turn or not (before.stage.at_rest or reviewed)
    if at_work and (handed_off or after.sent_since(before)):
        asked = max(m.at for m in after.messages if m.author is Author.CUSTOMER)
        yield band((after.updated_at - asked).total_seconds()), 1
