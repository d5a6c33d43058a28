"""The options that several commands have."""

from pathlib import Path
from typing import Annotated

import typer

DataDir = Annotated[
    Path | None,
    typer.Option(
        description="Folder for the database and the API key.", show_default="deskhand-data"
    ),
]
AsJson = Annotated[bool, typer.Option("--json", description="Print JSON instead of tables.")]
OwnAgents = Annotated[
    list[str] | None,
    typer.Option(metavar="MODULE:CLASS", description="Also run an agent of your own."),
]
