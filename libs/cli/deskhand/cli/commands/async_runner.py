"""Runs a command's coroutine."""

import gc
from collections.abc import Coroutine

import typer


def run(command: Coroutine[None, None, None]) -> None:
    """Run the command, and print an error that the user can fix as a plain sentence."""
    import uvloop

    gc.set_threshold(50_000)  # batches make many objects and few cycles
    try:
        uvloop.run(command)
    except* _fixable() as group:
        error: BaseException = group
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        typer.secho(str(error), fg="red", err=True)
        raise SystemExit(1) from None


def _fixable() -> tuple[type[Exception], ...]:
    """Return the errors that a user can fix. They are imported only once one is raised."""
    from deskhand.features.accounts import AccountRefusal
    from deskhand.features.importer import BadFile
    from deskhand.infra.settings import SetupError
    from deskhand.infra.store import StoreUnavailable

    return AccountRefusal, BadFile, SetupError, StoreUnavailable
