"""The commands that import, back up, restore and erase data."""

from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated, Literal

import typer

from deskhand.cli.commands.async_runner import run
from deskhand.cli.commands.options import DataDir

app = typer.Typer()


class CollectionName(StrEnum):
    ARTICLES = auto()
    HISTORY = auto()
    ORDERS = auto()
    CASES = auto()


@app.command("import")
def import_(
    collection: Annotated[
        CollectionName, typer.Argument(case_sensitive=False, description="What to import.")
    ],
    path: Annotated[
        Path,
        typer.Argument(
            description="A CSV, Excel, JSON or JSON Lines file. "
            "For articles, also a file or folder of Markdown, text, HTML, Word and PDF."
        ),
    ],
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--map",
            metavar="FIELD=COLUMN",
            description="Read a field from this column, or from none with `FIELD=`. Repeatable.",
        ),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN",
            description="Do not read this column or field of front matter. Repeatable.",
        ),
    ] = None,
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", description="Import the good rows, and list the others.")
    ] = False,
    sheet: Annotated[
        str | None,
        typer.Option(
            description="The sheet of a workbook. By default, the first visible one whose header "
            "names the most fields."
        ),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(
            description="Such as gb18030 (Excel on Chinese Windows) or cp1252. UTF-16, and HTML "
            "that declares its encoding, need none.",
            show_default="UTF-8",
        ),
    ] = None,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, typer.Option(description="How to read 01/02/03.")
    ] = None,
    decimal: Annotated[
        Literal[".", ","] | None, typer.Option(description="The decimal mark in amounts.")
    ] = None,
    currency: Annotated[
        str | None,
        typer.Option(metavar="CODE", description="For amounts with no currency, or only $ or ¥."),
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Import articles, past tickets, orders or cases.

    A document whose id is already stored is replaced. Deskhand may be running or not.
    """
    from deskhand.cli.import_files import import_path
    from deskhand.features.importer import Options

    pairs = [pair.partition("=") for pair in columns or ()]
    if not all(equals for _, equals, _ in pairs):
        raise typer.BadParameter("write it as in --map body=Description", param_hint="--map")
    if currency and not (len(currency) == 3 and currency.isalpha()):
        raise typer.BadParameter("give a code such as USD", param_hint="--currency")
    options = Options(
        columns={field.strip().lower(): column.strip() for field, _, column in pairs},
        ignored=ignore or (),
        encoding=encoding,
        sheet=sheet,
        date_order=date_order,
        decimal=decimal,
        currency=currency and currency.upper(),
        skip_bad=skip_bad,
    )
    run(import_path(collection, path, options, data_dir=data_dir))


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(description="A new file, such as monday.backup.")],
    data_dir: DataDir = None,
) -> None:
    """Copy the database to a file, while Deskhand runs."""
    from deskhand.cli.data_care import back_up_to

    run(back_up_to(file, data_dir=data_dir))


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(description="A file that `deskhand backup` wrote.")],
    moving: Annotated[
        bool,
        typer.Option(
            "--moving",
            description="Resume the work that was under way. Use it only if the original was "
            "stopped before the backup, and has not run since.",
        ),
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Fill an empty SQLite or Postgres database from a backup.

    Without --moving, work that was under way is left to people: the original may have finished it.
    """
    from deskhand.cli.data_care import restore_from

    run(restore_from(file, moving=moving, data_dir=data_dir))


@app.command()
def erase(
    customer_id: Annotated[
        str | None, typer.Argument(description="The customer's id, as on their tickets.")
    ] = None,
    ticket: Annotated[
        str | None, typer.Option(metavar="ID", description="Erase this ticket, not a customer.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", description="Do not ask for confirmation.")] = False,
    wait: Annotated[
        float, typer.Option(ge=0, description="Seconds to wait for it to finish.")
    ] = 120,
    data_dir: DataDir = None,
) -> None:
    """Erase a customer's data permanently.

    The exit code is 3 if it is not finished in time. The gateway then finishes it.
    """
    from deskhand.cli import data_care

    run(data_care.erase(customer_id, ticket, confirmed=yes, wait=wait, data_dir=data_dir))
