"""The `deskhand` command."""

import os
from typing import Annotated

import typer

from deskhand.cli.commands import accounts, data, quality, services, tickets
from deskhand.contracts.version import __version__

app = typer.Typer(
    description="Deskhand answers support tickets with a team of agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # importing rich would double the time that --help takes
)
for job in (services, tickets, data, quality, accounts):
    app.add_typer(job.app)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"deskhand {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, description="Show the version.")
    ] = False,
) -> None:
    # Matrices here are small and services share cores, so more BLAS threads only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
