"""Tables and progress bars. Users' text acts neither as markup nor as terminal control codes."""

from collections.abc import Container, Iterable, Sequence

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

PIPE_WIDTH = 120

type Cell = str | Sequence[str]
"""A line, or several."""


def printable(line: str) -> str:
    """Replace each control character with a space."""
    return "".join(character if character.isprintable() else " " for character in line)


def print_table(
    title: str, columns: Sequence[str], rows: Iterable[Sequence[Cell]], figures: Container[int] = ()
) -> None:
    """Print a table.

    `figures` are the columns that hold numbers. Blank names of columns are not shown.
    """
    named = any(columns)
    table = Table(
        box=box.SIMPLE_HEAD if named else None, show_header=named, show_edge=False, pad_edge=False
    )
    for position, column in enumerate(columns):
        table.add_column(
            column, justify="right" if position in figures else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*map(_text, row))
    console = Console()
    if not console.is_terminal:
        console.width = PIPE_WIDTH
    console.print(Text(f"\n{printable(title)}", "bold"), table)


def progress_bars() -> Progress:
    """Return bars for standard error, if that is a terminal. They vanish when they are done."""
    console = Console(stderr=True)
    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        refresh_per_second=2,
        transient=True,
        disable=not console.is_terminal,
    )


def _text(cell: Cell) -> Text:
    return Text("\n".join(map(printable, [cell] if isinstance(cell, str) else cell)))
