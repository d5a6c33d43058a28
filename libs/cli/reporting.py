"""What `eval`, `replay` and `gaps` share: reading the user's database, and the terminal."""

import asyncio
import gc
import logging
import os
import signal
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager

import rich.table
import typer
from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.text import Text
from sqlalchemy import inspect, text

from deskhand.cli.services import BUILT_IN, check_staffed, service_class, with_planner
from deskhand.evaluation.tables import Table
from deskhand.settings import Settings, SetupError
from deskhand.shell import Service
from deskhand.store import Database
from deskhand.store.migrations import REVISIONS
from deskhand.telemetry import configure_logs

INTERRUPTED = 130
PIPE_WIDTH = 120


@asynccontextmanager
async def existing(settings: Settings) -> AsyncIterator[Database]:
    """The database as it is: neither made nor migrated. Raises SetupError."""
    if not settings.database_url and not (settings.data_dir / "deskhand.db").is_file():
        raise SetupError(f"{settings.data_dir} has no database. Name the folder with --data-dir.")
    database = Database.from_settings(settings)
    try:
        async with database.read() as connection:
            tables = await connection.run_sync(lambda sync: inspect(sync).get_table_names())
            version = text("SELECT version_num FROM alembic_version")
            if "alembic_version" not in tables or await connection.scalar(version) != REVISIONS[-1]:
                raise SetupError("This version of Deskhand has not run on the database. Start it.")
        yield database
    finally:
        await database.close()


def staff(settings: Settings, agents: Sequence[str]) -> list[type[Service]]:
    """The built-in services and the user's own agents. Raises SetupError if the plan needs more."""
    names = with_planner([*BUILT_IN, *agents], settings)
    check_staffed(settings.playbook.steps.values(), names)
    return [service_class(name) for name in names]


@contextmanager
def rehearsing() -> Iterator[Progress]:
    """Progress goes to standard error, and no trace is exported. A signal cancels the block."""
    os.environ["OTEL_SDK_DISABLED"] = "true"
    configure_logs("warning")
    gc.freeze()  # the modules are loaded, and need never be walked again
    task, console = asyncio.current_task(), Console(stderr=True)
    assert task

    def interrupt() -> None:
        logging.disable()  # work that is cut short complains, of a store that is thrown away
        task.cancel()

    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, interrupt)
    try:
        with Progress(
            *Progress.get_default_columns(),
            MofNCompleteColumn(),
            console=console,
            refresh_per_second=2,
            transient=console.is_terminal,
        ) as progress:
            yield progress
    except asyncio.CancelledError:
        raise typer.Exit(INTERRUPTED) from None


def show(table: Table) -> None:
    drawn = rich.table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, column in enumerate(table.columns):
        figure = position in table.figures
        drawn.add_column(column, justify="right" if figure else "left", overflow="fold")
    for row in table.rows:
        drawn.add_row(*map(_inert, row))
    console = Console()
    if not console.is_terminal:
        console.width = PIPE_WIDTH
    console.print(Text(f"\n{table.title}", "bold"), drawn)


def _inert(cell: str | Sequence[str]) -> Text:
    """Customers' text must act neither as markup nor as the terminal's control codes."""
    lines = [cell] if isinstance(cell, str) else cell
    return Text("\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines))
