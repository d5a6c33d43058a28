"""The commands and their options. Each imports what it needs when it runs, to start quickly."""

import os
from collections.abc import Coroutine
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from deskhand import __version__

app = typer.Typer(
    help="Deskhand answers support tickets with a team of agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
dead_letters = typer.Typer(help="Messages that could not be handled.", no_args_is_help=True)
app.add_typer(dead_letters, name="dead-letters")

DataDir = Annotated[
    Path | None,
    typer.Option(help="Folder for the database and the API key.", show_default="deskhand-data"),
]
Address = Annotated[str, typer.Option("--host", help="Address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="Port to listen on.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]
OwnAgents = Annotated[
    list[str] | None, typer.Option(metavar="MODULE:CLASS", help="Also run an agent of your own.")
]


class Collection(StrEnum):
    ARTICLES = auto()
    HISTORY = auto()
    ORDERS = auto()
    CASES = auto()


class Fault(StrEnum):
    SLOW = auto()
    DEAD = auto()
    GARBLING = auto()
    LOOPING = auto()


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"deskhand {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    # Matrices here are small and services share cores, so more BLAS threads only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@app.command()
def up(
    demo: Annotated[
        bool, typer.Option("--demo", help="Load a small shop, with its orders.")
    ] = False,
    data_dir: DataDir = None,
    port: Port = 8000,
    host: Address = "127.0.0.1",
    agent: OwnAgents = None,
) -> None:
    """Run everything in one process."""
    from deskhand.cli import serving

    _run(serving.up(agent or [], host=host, port=port, demo=demo or None, data_dir=data_dir))


@app.command()
def serve(
    service: Annotated[
        str,
        typer.Argument(
            help="gateway, orchestrator, intent, knowledge, history, orders, reply, compliance, "
            "effects, review, or MODULE:CLASS for an agent of your own."
        ),
    ],
    port: Port = 8000,
    host: Address = "127.0.0.1",
) -> None:
    """Run one service, on Kafka and Postgres."""
    from deskhand.cli import serving

    _run(serving.serve(service, host=host, port=port))


@app.command("import")
def import_(
    collection: Annotated[Collection, typer.Argument(case_sensitive=False)],
    path: Annotated[
        Path,
        typer.Argument(
            help="A CSV, Excel, JSON or JSON Lines file. "
            "For articles, also a file or folder of Markdown, text, HTML, Word and PDF."
        ),
    ],
    columns: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="FIELD=COLUMN", help="Read a field from this column."),
    ] = None,
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Import the good rows, and list the others.")
    ] = False,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook to read.")] = None,
    encoding: Annotated[
        str | None, typer.Option(help="Such as gb18030 or cp1252.", show_default="UTF-8")
    ] = None,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="How to read 01/02/03.")
    ] = None,
    decimal: Annotated[Literal[".", ","] | None, typer.Option(help="The decimal mark.")] = None,
    currency: Annotated[
        str | None, typer.Option(metavar="CODE", help="For amounts that do not name theirs.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Add or update articles, past tickets, orders or cases, whether Deskhand runs or not."""
    from deskhand.cli.importing import import_path
    from deskhand.importer import Options

    pairs = [pair.partition("=") for pair in columns or ()]
    if not all(equals for _, equals, _ in pairs):
        raise typer.BadParameter("write it as in --map body=Description", param_hint="--map")
    if currency and not (len(currency) == 3 and currency.isalpha()):
        raise typer.BadParameter("give a code such as USD", param_hint="--currency")
    options = Options(
        columns={field.strip().lower(): column.strip() for field, _, column in pairs},
        encoding=encoding,
        sheet=sheet,
        date_order=date_order,
        decimal=decimal,
        currency=currency and currency.upper(),
        skip_bad=skip_bad,
    )
    _run(import_path(collection, path, options, data_dir=data_dir))


@app.command()
def autonomy(
    as_json: AsJson = False,
    data_dir: DataDir = None,
) -> None:
    """Show how much is answered alone, how often that is wrong, and what more it needs."""
    from deskhand.cli.autonomy import show

    _run(show(as_json=as_json, data_dir=data_dir))


def _threshold(about: str, most: float | None = 1) -> Any:
    panel = "Thresholds (the exit code is 3 if one is missed)"
    return typer.Option(min=0, max=most, help=about, rich_help_panel=panel)


@app.command("eval")
def eval_(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR",
            help="Has cases.jsonl, and any of articles.jsonl, history.jsonl and orders.jsonl.",
        ),
    ],
    as_json: AsJson = False,
    html: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Also write a page with plots.")
    ] = None,
    results: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Also write a JSON line for each case.")
    ] = None,
    reviewer: Annotated[bool, typer.Option(help="Review hand-offs as `expect` says.")] = True,
    learning: Annotated[bool, typer.Option(help="Let the agents learn from reviews.")] = True,
    shuffle: Annotated[bool, typer.Option(help="Or keep the order of the file.")] = True,
    seed: Annotated[int, typer.Option(help="Of the shuffle.")] = 0,
    wave: Annotated[int, typer.Option(min=1, max=250, help="Cases that arrive at once.")] = 25,
    agent: OwnAgents = None,
    min_intent_accuracy: Annotated[float | None, _threshold("Over all cases.")] = None,
    min_recall: Annotated[float | None, _threshold("Recall@5 of articles.")] = None,
    min_similar_recall: Annotated[float | None, _threshold("Recall@5 of past tickets.")] = None,
    min_automation: Annotated[float | None, _threshold("Share answered alone.")] = None,
    max_error: Annotated[float | None, _threshold("Share of those that are wrong.")] = None,
    max_latency: Annotated[float | None, _threshold("Seconds, at p95.", most=None)] = None,
) -> None:
    """Measure quality on labelled cases, in a scratch store and with no effects."""
    from deskhand.cli.evaluating import evaluate
    from deskhand.evaluation.gate import Thresholds
    from deskhand.evaluation.run import Procedure

    procedure = Procedure(
        reviewer=reviewer, learning=reviewer and learning, seed=seed if shuffle else None, wave=wave
    )
    thresholds = Thresholds(
        min_intent_accuracy, min_recall, min_similar_recall, min_automation, max_error, max_latency
    )
    _run(
        evaluate(
            folder,
            procedure,
            thresholds,
            agents=agent or [],
            as_json=as_json,
            html=html,
            results=results,
        )
    )


@app.command()
def replay(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...")] = None,
    last: Annotated[
        int, typer.Option(min=1, max=10_000, help="Without ids, how many of the latest.")
    ] = 100,
    demo: Annotated[bool, typer.Option("--demo", help="For tickets from `up --demo`.")] = False,
    as_json: AsJson = False,
    data_dir: DataDir = None,
    agent: OwnAgents = None,
) -> None:
    """Rerun tickets under today's settings and documents, with no effects, and see what changes."""
    from deskhand.cli.replaying import replay_tickets

    _run(
        replay_tickets(
            ids or [],
            last=last,
            agents=agent or [],
            demo=demo or None,
            as_json=as_json,
            data_dir=data_dir,
        )
    )


@app.command()
def gaps(
    last: Annotated[int, typer.Option(min=1, help="How many of the latest tickets.")] = 20_000,
    top: Annotated[int, typer.Option(min=1, help="How many gaps to show.")] = 20,
    as_json: AsJson = False,
    data_dir: DataDir = None,
) -> None:
    """Group the tickets that no article answered, the largest group first."""
    from deskhand.cli.gaps import show_gaps

    _run(show_gaps(last=last, top=top, as_json=as_json, data_dir=data_dir))


@dead_letters.command("list")
def list_dead_letters(data_dir: DataDir = None) -> None:
    """Show each with its cause."""
    from deskhand.cli.dead_letters import show

    _run(show(data_dir=data_dir))


@dead_letters.command("redrive")
def redrive_dead_letters(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every dead letter.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Deliver them again, once their cause is mended."""
    from deskhand.cli.dead_letters import redrive

    if bool(ids) == everything:
        raise typer.BadParameter("give either ids or --all")
    _run(redrive(ids or None, data_dir=data_dir))


@app.command()
def drill(
    faults: Annotated[list[Fault] | None, typer.Argument(help="By default, all of them.")] = None,
) -> None:
    """Rehearse faults in a scratch system, and see which defence catches each."""
    from deskhand.cli.drill import rehearse

    _run(rehearse(faults or list(Fault)))


@app.command()
def schemas(folder: Annotated[Path, typer.Argument(help="Where to write them.")]) -> None:
    """Write the JSON Schema, AsyncAPI and OpenAPI documents."""
    from deskhand.cli.schemas import write_schemas

    _run(write_schemas(folder))


def _run(command: Coroutine[None, None, None]) -> None:
    """Errors that the user can fix are printed as plain sentences."""
    import uvloop

    from deskhand.importer import BadFile
    from deskhand.settings import SetupError
    from deskhand.store import StoreUnavailable

    try:
        uvloop.run(command)
    except* (SetupError, BadFile, StoreUnavailable) as group:
        error: BaseException = group
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        typer.secho(str(error), fg="red", err=True)
        raise SystemExit(1) from None
