"""The commands that measure how well tickets are answered."""

from pathlib import Path
from typing import Annotated, Any

import typer

from deskhand.cli.commands.async_runner import run
from deskhand.cli.commands.options import AsJson, DataDir, OwnAgents

app = typer.Typer()


@app.command()
def autonomy(
    as_json: AsJson = False,
    data_dir: DataDir = None,
) -> None:
    """Show what is answered alone, and its error rate."""
    from deskhand.cli.autonomy import show

    run(show(as_json=as_json, data_dir=data_dir))


def _threshold(about: str, most: float | None = 1) -> Any:
    return typer.Option(ge=0, le=most, description=about)


@app.command("eval")
def eval_(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR",
            description="A folder with cases.jsonl, and any of articles.jsonl, history.jsonl and "
            "orders.jsonl.",
        ),
    ],
    as_json: AsJson = False,
    html: Annotated[
        Path | None,
        typer.Option(dir_okay=False, description="Also write a report with plots to this file."),
    ] = None,
    results: Annotated[
        Path | None,
        typer.Option(
            dir_okay=False, description="Also write a JSON line for each case to this file."
        ),
    ] = None,
    reviewer: Annotated[
        bool,
        typer.Option(description="Simulate a reviewer who decides as each case's `expect` says."),
    ] = True,
    learning: Annotated[
        bool, typer.Option(description="Let the agents learn from reviews.")
    ] = True,
    shuffle: Annotated[
        bool, typer.Option(description="Shuffle the cases. The file's order shows drift.")
    ] = True,
    seed: Annotated[int, typer.Option(description="The seed of the shuffle.")] = 0,
    wave: Annotated[
        int, typer.Option(ge=1, le=250, description="How many cases arrive at once.")
    ] = 25,
    agent: OwnAgents = None,
    min_intent_accuracy: Annotated[float | None, _threshold("The least intent accuracy.")] = None,
    min_recall: Annotated[float | None, _threshold("The least recall@5 of articles.")] = None,
    min_similar_recall: Annotated[
        float | None, _threshold("The least recall@5 of past tickets.")
    ] = None,
    min_automation: Annotated[float | None, _threshold("The least share answered alone.")] = None,
    max_error: Annotated[
        float | None, _threshold("The most wrong, of those answered alone.")
    ] = None,
    max_latency: Annotated[float | None, _threshold("The most seconds at p95.", most=None)] = None,
) -> None:
    """Measure quality on labelled cases.

    It runs in a temporary database, with no effects.
    The exit code is 3 if a --min or --max is missed.
    """
    from deskhand.cli.evaluate import evaluate
    from deskhand.cli.evaluation.run import RunOptions
    from deskhand.cli.evaluation.thresholds import Thresholds

    options = RunOptions(
        reviewer=reviewer, learning=reviewer and learning, seed=seed if shuffle else None, wave=wave
    )
    thresholds = Thresholds(
        min_intent_accuracy, min_recall, min_similar_recall, min_automation, max_error, max_latency
    )
    run(
        evaluate(
            folder,
            options,
            thresholds,
            agents=agent or [],
            as_json=as_json,
            html=html,
            results=results,
        )
    )


@app.command()
def replay(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", description="The tickets' ids.")
    ] = None,
    last: Annotated[
        int,
        typer.Option(
            ge=1, le=10_000, description="Without ids, rerun this many of the latest tickets."
        ),
    ] = 100,
    demo: Annotated[
        bool, typer.Option("--demo", description="Also use the demo's documents.")
    ] = False,
    as_json: AsJson = False,
    data_dir: DataDir = None,
    agent: OwnAgents = None,
) -> None:
    """Rerun past tickets, and see what changes.

    They get today's settings and documents, and nothing is sent or changed.
    """
    from deskhand.cli.replay import replay_tickets

    run(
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
    last: Annotated[
        int, typer.Option(ge=1, description="How many of the latest tickets to read.")
    ] = 20_000,
    top: Annotated[int, typer.Option(ge=1, description="How many gaps to show.")] = 20,
    as_json: AsJson = False,
    data_dir: DataDir = None,
) -> None:
    """Group the tickets that no article answered."""
    from deskhand.cli.gaps import show_gaps

    run(show_gaps(last=last, top=top, as_json=as_json, data_dir=data_dir))
