"""The commands that start Deskhand and check its setup."""

from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

import typer

from deskhand.cli.commands.async_runner import run
from deskhand.cli.commands.options import AsJson, DataDir, OwnAgents

app = typer.Typer()


Address = Annotated[str, typer.Option("--host", description="Address to listen on.")]
Port = Annotated[int, typer.Option(ge=0, le=65535, description="Port to listen on.")]


class Fault(StrEnum):
    SLOW = auto()
    DEAD = auto()
    GARBLING = auto()
    LOOPING = auto()


@app.command()
def up(
    demo: Annotated[
        bool, typer.Option("--demo", description="Load the demo shop's articles and orders.")
    ] = False,
    data_dir: DataDir = None,
    port: Port = 8000,
    host: Address = "127.0.0.1",
    agent: OwnAgents = None,
) -> None:
    """Run everything in one process."""
    from deskhand.cli import serve

    run(serve.up(agent or [], host=host, port=port, demo=demo or None, data_dir=data_dir))


@app.command()
def serve(
    service: Annotated[
        str,
        typer.Argument(
            description="gateway, orchestrator, intent, knowledge, history, orders, reply, "
            "compliance, effects, review, or MODULE:CLASS for an agent of your own."
        ),
    ],
    port: Port = 8000,
    host: Address = "127.0.0.1",
) -> None:
    """Run one service, on Kafka and Postgres."""
    from deskhand.cli import serve

    run(serve.serve(service, host=host, port=port))


@app.command()
def doctor(as_json: AsJson = False, data_dir: DataDir = None) -> None:
    """Check the setup, and say how to fix each fault.

    It checks the settings, the database, Kafka and the models, and contacts only what is
    configured. The exit code is 1 if a check fails.
    """
    from deskhand.cli.doctor import run_checks

    run(run_checks(as_json=as_json, data_dir=data_dir))


@app.command()
def drill(
    faults: Annotated[
        list[Fault] | None,
        typer.Argument(description="The faults to inject. By default, all of them."),
    ] = None,
) -> None:
    """Inject faulty agents, and show which defence catches each.

    It uses a temporary system, and does not touch your data.
    """
    from deskhand.cli.drill import run_drills

    run(run_drills(faults or list(Fault)))


@app.command()
def schemas(folder: Annotated[Path, typer.Argument(description="Where to write them.")]) -> None:
    """Write the JSON Schema, AsyncAPI and OpenAPI documents."""
    from deskhand.cli.schemas import write_schemas

    run(write_schemas(folder))
