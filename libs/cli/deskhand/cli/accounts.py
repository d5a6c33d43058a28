"""`deskhand users` and `deskhand keys`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import typer

from deskhand.cli.arguments import validate_arguments
from deskhand.cli.database import existing_database, migrated_database, operator_name
from deskhand.cli.terminal import print_table
from deskhand.features.accounts import ApiKeys, NewKey, NewUser, UserChange, UserRole, Users
from deskhand.infra.settings import load_settings


def read_password() -> str:
    """Read a password from the terminal or standard input.

    It is never an argument, which other users and the shell's history would see.
    """
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline().rstrip("\r\n")


async def add_user(name: str, password: str, *, admin: bool, data_dir: Path | None) -> None:
    role = UserRole.ADMIN if admin else UserRole.REVIEWER
    request = validate_arguments(NewUser, name=name, password=password, role=role)
    async with migrated_database(load_settings(data_dir=data_dir)) as database:
        user = await Users(database).add(request, by=operator_name())
    print(f"Added the {user.role} {user.name}.")


async def list_users(*, data_dir: Path | None) -> None:
    async with existing_database(load_settings(data_dir=data_dir)) as database:
        users = await Users(database).all()
    if not users:
        print("There are no users. Add the first: deskhand users add NAME --admin")
        return
    rows = [
        (user.name, user.role + " (disabled)" * user.disabled, f"{user.created_at:%Y-%m-%d}")
        for user in users
    ]
    print_table("Users", ("Name", "Role", "Added"), rows)


async def set_password(name: str, password: str, *, data_dir: Path | None) -> None:
    change = validate_arguments(UserChange, password=password)
    async with existing_database(load_settings(data_dir=data_dir)) as database:
        user = await Users(database).change(name, change, by=operator_name())
    print(f"{user.name} has a new password, and is signed out everywhere.")


async def remove_user(name: str, *, data_dir: Path | None) -> None:
    async with existing_database(load_settings(data_dir=data_dir)) as database:
        await Users(database).delete(name, by=operator_name())
    print("Removed.")


async def add_key(name: str, scopes: Sequence[str], *, data_dir: Path | None) -> None:
    """Issue a key. Only the key goes to standard output, so that a script can take it."""
    request, settings = (
        validate_arguments(NewKey, name=name, scopes=scopes),
        load_settings(data_dir=data_dir),
    )
    async with migrated_database(settings) as database:
        issued = await ApiKeys(database, settings).issue(request, by=operator_name())
    print(f"Keep this key: it is not shown again. Its id is {issued.id}.", file=sys.stderr)
    print(issued.key)


async def list_keys(*, data_dir: Path | None) -> None:
    settings = load_settings(data_dir=data_dir)
    async with existing_database(settings) as database:
        keys = await ApiKeys(database, settings).all()
    rows = [
        (key.id, key.name, " ".join(key.scopes), key.hint, f"{key.created_at:%Y-%m-%d}")
        for key in keys
    ]
    if rows:
        print_table("API keys", ("Id", "Name", "Scopes", "Ends in", "Issued"), rows)
    else:
        print("No key has been issued. Issue one: deskhand keys add NAME --scope submit")


async def revoke_key(key_id: str, *, data_dir: Path | None) -> None:
    settings = load_settings(data_dir=data_dir)
    async with existing_database(settings) as database:
        await ApiKeys(database, settings).revoke(key_id, by=operator_name())
    print("Revoked.")
