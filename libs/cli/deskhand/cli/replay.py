"""`deskhand replay`."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from operator import eq
from pathlib import Path

from deskhand.cli.database import existing_database
from deskhand.cli.evaluation.recording import RecordedStep
from deskhand.cli.evaluation.replay import Replayed, StepDifference, load_recordings, replay
from deskhand.cli.evaluation.report_tables import Table
from deskhand.cli.report_output import print_report_table, sandbox_progress
from deskhand.cli.service_loader import load_services
from deskhand.contracts.base import Contract
from deskhand.features.demo.loading import is_in_real_use
from deskhand.features.demo.state import holds_demo
from deskhand.infra.settings import SetupError, load_settings
from deskhand.infra.store.tickets import TicketFilter, find_tickets

EXCERPT = 55
LEAD_IN = 20
MIXED = (
    "This database holds the demo as well as your own documents. Start Deskhand once without the "
    "demo, which removes it, or add --demo to replay with it."
)


class ReplayComparison(Contract):
    replayed: int
    changed: int
    first_changes: dict[RecordedStep, int]
    tickets: Sequence[Replayed]


async def replay_tickets(
    ids: Sequence[str],
    *,
    last: int,
    agents: Sequence[str],
    demo: bool | None,
    as_json: bool,
    data_dir: Path | None,
) -> None:
    """Replay the tickets with these ids, or else the `last` ones, and print what changed."""
    settings = load_settings(demo=demo, data_dir=data_dir)
    async with existing_database(settings) as database:
        if not settings.demo and await holds_demo(database):
            if await is_in_real_use(database):
                raise SetupError(MIXED)
            settings = settings.model_copy(update={"demo": True})
        wanted = ids or await find_tickets(database, TicketFilter(), before=None, limit=last)
        recordings = await load_recordings(database, wanted)
        if unknown := set(ids) - {recording.id for recording in recordings}:
            raise SetupError(f"No ticket with the id {min(unknown)!r} has come to rest.")
        tickets = []
        if recordings:
            services = load_services(settings, agents)
            with sandbox_progress() as progress:
                tickets = await replay(database, recordings, settings, services, progress)
    firsts = Counter(ticket.first_change for ticket in tickets if ticket.first_change)
    comparison = ReplayComparison(
        replayed=len(tickets),
        changed=firsts.total(),
        first_changes={step: firsts[step] for step in RecordedStep if firsts[step]},
        tickets=tickets,
    )
    if as_json:
        print(comparison.model_dump_json(indent=2))
    else:
        _show(comparison)


def _show(comparison: ReplayComparison) -> None:
    print(f"{comparison.changed:,} of {comparison.replayed:,} tickets changed.")
    if comparison.changed:
        rows = [
            (
                (ticket.id, ticket.summary),
                str(ticket.turn),
                [line for change in ticket.changes for line in _lines(change)],
            )
            for ticket in comparison.tickets
            if ticket.changes
        ]
        print_report_table(
            Table("Changes, the first step first", ("Ticket", "Turn", "Steps"), rows, (1,))
        )
        counts = [(step, f"{count:,}") for step, count in comparison.first_changes.items()]
        print_report_table(Table("Where they begin", ("Step", "Tickets"), counts, figures=(1,)))


def _lines(change: StepDifference) -> list[str]:
    """Describe a difference. Drafts are shown from just before where they part."""
    before, after = (" ".join((side or "(none)").split()) for side in (change.before, change.after))
    if change.step is not RecordedStep.DRAFT:
        return [f"{change.step}: {before} → {after}"]
    shared = len(list(takewhile(bool, map(eq, before, after, strict=False))))
    start = max(0, shared - LEAD_IN)
    end = start + EXCERPT
    return [
        f"{change.step} {when}: {'…' * bool(start)}{side[start:end]}{'…' * (len(side) > end)}"
        for when, side in (("was", before), ("now", after))
    ]
