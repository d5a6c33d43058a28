"""`deskhand doctor`."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Literal, NamedTuple

import typer

from deskhand.cli import doctor_checks
from deskhand.cli.terminal import printable
from deskhand.infra.settings import Settings, SetupError, load_settings
from deskhand.infra.telemetry import configure_logs

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


class CheckResult(NamedTuple):
    check: str
    outcome: Literal["ok", "warning", "failed"]
    detail: str


async def run_checks(*, as_json: bool, data_dir: Path | None) -> None:
    """Run and print all checks. They run at once, so that several faults cost one wait."""
    configure_logs("critical")  # the libraries would each tell of the fault again
    try:
        settings = load_settings(data_dir=data_dir)
    except SetupError as error:
        advice = f"{error}\nCorrect it in deskhand.toml, or in the DESKHAND_ variables."
        results = [CheckResult("settings", "failed", advice)]
    else:
        results = await asyncio.gather(
            *(_run(*check, settings) for check in doctor_checks.ALL.items())
        )
    if as_json:
        print(json.dumps([result._asdict() for result in results], indent=2))
    else:
        for result in results:
            _print(result)
    if any(result.outcome == "failed" for result in results):
        raise typer.Exit(1)


async def _run(
    name: str, check: Callable[[Settings], Awaitable[str]], settings: Settings
) -> CheckResult:
    try:
        return CheckResult(name, "ok", await check(settings))
    except doctor_checks.CheckWarning as warning:
        return CheckResult(name, "warning", str(warning))
    except SetupError as error:
        return CheckResult(name, "failed", str(error))


def _print(result: CheckResult) -> None:
    outcome = typer.style(f"{result.outcome:<9}", fg=_COLOURS[result.outcome])
    detail = f"\n{'':<22}".join(map(printable, result.detail.splitlines()))
    typer.echo(f"{outcome}{result.check:<13}{detail}")
