"""`deskhand backup`, `restore` and `erase`."""

import asyncio
import sys
import time
from collections import Counter
from pathlib import Path

import typer

from deskhand.cli.arguments import validate_arguments
from deskhand.cli.database import connected, existing_database, operator_name
from deskhand.features.data_care.backup import back_up
from deskhand.features.data_care.eraser import Eraser
from deskhand.features.data_care.erasure_requests import Erasures, NewErasure
from deskhand.features.data_care.restore import restore
from deskhand.infra.settings import SetupError, load_settings

UNFINISHED = 3
"""An exit code. 1 is for errors, and 2 for bad usage."""
POLL_SECONDS = 0.25


async def back_up_to(path: Path, *, data_dir: Path | None) -> None:
    async with existing_database(load_settings(data_dir=data_dir), older=True) as database:
        rows = await back_up(database, path)
    print(
        f"Wrote {_amounts(rows)} to {path}. It is not encrypted: keep it as safe as the database."
    )


async def restore_from(path: Path, *, moving: bool, data_dir: Path | None) -> None:
    async with connected(load_settings(data_dir=data_dir)) as database:
        header, rows, held = await restore(database, path, moving=moving, by=operator_name())
    print(f"Restored {_amounts(rows)}, as of {header.taken_at:%Y-%m-%d %H:%M:%S} UTC.")
    if held.tickets:
        print(
            f"Tickets open then: {held.tickets:,}. They may have been answered since, so they go "
            "to review with a warning when Deskhand starts."
        )
    if held.deliveries:
        print(
            f"Replies and notes on their way then: {held.deliveries:,}. They are marked as "
            "failed.\nRetry those that did not arrive: GET /v1/deliveries?state=failed"
        )
    if not moving:
        print("An action on an order from before now will need a reviewer: it may have been made.")
        print("Whatever was erased, revoked or removed since then is back. Do that again.")


async def erase(
    customer_id: str | None,
    ticket_id: str | None,
    *,
    confirmed: bool,
    wait: float,
    data_dir: Path | None,
) -> None:
    """Erase a customer or a ticket, and wait for that to finish.

    This does the gateway's work too, so it needs none running.
    """
    request = validate_arguments(NewErasure, customer_id=customer_id, ticket_id=ticket_id)
    settings = load_settings(data_dir=data_dir)
    async with existing_database(settings) as database:
        if not confirmed:
            _confirm(f"customer {request.customer_id!r}" if customer_id else f"ticket {ticket_id}")
        erasures, deadline = Erasures(database), time.monotonic() + wait
        erasure = await erasures.request(request, by=operator_name())
        print(
            f"Erasure {erasure.id}: tickets {erasure.tickets:,}, documents {erasure.documents:,}."
        )
        if not (erasure.tickets or erasure.documents):
            print("Nothing is stored under this id. Letter case counts.", file=sys.stderr)
        while not erasure.finished_at:
            if time.monotonic() >= deadline:
                print("It is not finished. The gateway finishes it, now or when it starts.")
                raise typer.Exit(UNFINISHED)
            await asyncio.sleep(POLL_SECONDS)
            await Eraser(database, settings).run_due()
            erasure = await erasures.get(erasure.id) or erasure
    print("Finished. Earlier backups still have the data.")
    if settings.kafka.bootstrap_servers:
        print(f"So has Kafka, for about {settings.kafka.retention_hours:g} hours.")


def _confirm(whom: str) -> None:
    if not sys.stdin.isatty():
        raise SetupError("An erasure cannot be undone. Confirm it with --yes.")
    typer.confirm(f"Erase {whom} for good?", abort=True)


def _amounts(rows: Counter[str]) -> str:
    return f"{rows.total():,} rows (tickets {rows['tickets']:,}, documents {rows['documents']:,})"
