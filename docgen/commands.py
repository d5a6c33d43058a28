"""Lists the commands and their options, as `deskhand COMMAND --help` does."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import typer
from typer.core import TyperGroup

from deskhand.cli.main import app

COMMON = ("--data-dir", "--json")
"""Options that many commands have. They are shown in the usage, and explained once."""


class Command(NamedTuple):
    name: str
    usage: str
    about: str
    parameters: list[tuple[str, str]]
    """How each argument or option is written, and what it means."""


def commands() -> list[Command]:
    """Return every command that can be run, in the order of `deskhand --help`."""
    return list(_commands("deskhand", typer.main.get_command(app)))


def _commands(name: str, command: Any) -> Iterator[Command]:
    if isinstance(command, TyperGroup):
        for word, inner in command.commands.items():
            yield from _commands(f"{name} {word}", inner)
        return
    context = typer.Context(command)
    records = list(filter(None, (each.get_help_record(context) for each in command.params)))
    common = [f"[{written}]" for written, _ in records if written.startswith(COMMON)]
    yield Command(
        name,
        " ".join([name, *common, *command.collect_usage_pieces(context)]),
        command.help,
        [
            # In a Markdown table, a bar cannot be escaped inside code.
            (written.replace("|", " / "), meaning)
            for written, meaning in records
            if not written.startswith(COMMON)
        ],
    )
