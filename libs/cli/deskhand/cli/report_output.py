"""The progress bars and tables of `eval`, `replay` and `gaps`."""

import asyncio
import gc
import logging
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager

import typer
from rich.progress import Progress

from deskhand.cli.evaluation.report_tables import Table
from deskhand.cli.terminal import print_table, progress_bars
from deskhand.infra.telemetry import configure_logs

INTERRUPTED = 130


@contextmanager
def sandbox_progress() -> Iterator[Progress]:
    """Show progress on standard error, and export no trace. A signal cancels the block."""
    os.environ["OTEL_SDK_DISABLED"] = "true"
    configure_logs("warning")
    gc.freeze()  # the modules are loaded, and need never be walked again
    task = asyncio.current_task()
    assert task

    def interrupt() -> None:
        logging.disable()  # work that is cut short complains, of a store that is thrown away
        task.cancel()

    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, interrupt)
    try:
        with progress_bars() as progress:
            yield progress
    except asyncio.CancelledError:
        raise typer.Exit(INTERRUPTED) from None


def print_report_table(table: Table) -> None:
    print_table(*table)
