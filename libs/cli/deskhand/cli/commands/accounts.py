"""The commands for the console's users and for API keys."""

from typing import Annotated

import typer

from deskhand.cli.commands.async_runner import run
from deskhand.cli.commands.options import DataDir

app = typer.Typer()


users = typer.Typer(description="Manage who may sign in to the console.", no_args_is_help=True)
keys = typer.Typer(description="Manage API keys.", no_args_is_help=True)
app.add_typer(users, name="users")
app.add_typer(keys, name="keys")


@users.command("add")
def add_user(
    name: str,
    admin: Annotated[
        bool, typer.Option("--admin", description="Make an admin, not a reviewer.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Add a user. The password is asked for, or read from standard input."""
    from deskhand.cli import accounts

    run(accounts.add_user(name, accounts.read_password(), admin=admin, data_dir=data_dir))


@users.command("list")
def list_users(data_dir: DataDir = None) -> None:
    """List the users and their roles."""
    from deskhand.cli import accounts

    run(accounts.list_users(data_dir=data_dir))


@users.command("password")
def set_password(name: str, data_dir: DataDir = None) -> None:
    """Set a new password, which ends the user's sessions."""
    from deskhand.cli import accounts

    run(accounts.set_password(name, accounts.read_password(), data_dir=data_dir))


@users.command("remove")
def remove_user(name: str, data_dir: DataDir = None) -> None:
    """Remove a user. Their decisions keep their name."""
    from deskhand.cli import accounts

    run(accounts.remove_user(name, data_dir=data_dir))


@keys.command("add")
def add_key(
    name: Annotated[str, typer.Argument(description="Who uses it, such as web-form.")],
    scopes: Annotated[
        list[str],
        typer.Option(
            "--scope",
            description="What the key may do: submit, review, documents or admin. Repeatable.",
        ),
    ],
    data_dir: DataDir = None,
) -> None:
    """Issue a key, and print it this once."""
    from deskhand.cli import accounts

    run(accounts.add_key(name, scopes, data_dir=data_dir))


@keys.command("list")
def list_keys(data_dir: DataDir = None) -> None:
    """List the keys, with their ids and scopes."""
    from deskhand.cli import accounts

    run(accounts.list_keys(data_dir=data_dir))


@keys.command("revoke")
def revoke_key(
    key_id: Annotated[str, typer.Argument(metavar="ID", description="From `deskhand keys list`.")],
    data_dir: DataDir = None,
) -> None:
    """Revoke a key. It stops working within a second."""
    from deskhand.cli import accounts

    run(accounts.revoke_key(key_id, data_dir=data_dir))
