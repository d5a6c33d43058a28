"""`deskhand eval`."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import typer

from deskhand.cli.evaluation import html_report
from deskhand.cli.evaluation.dataset import read_dataset
from deskhand.cli.evaluation.report import Report
from deskhand.cli.evaluation.report_tables import describe_run, tables
from deskhand.cli.evaluation.run import RunOptions, run_cases
from deskhand.cli.evaluation.thresholds import Thresholds
from deskhand.cli.report_output import print_report_table, sandbox_progress
from deskhand.cli.service_loader import load_services
from deskhand.infra.settings import SetupError, load_settings

MISSED = 3
"""The exit code for a threshold. 1 is for errors, and 2 for bad usage."""


async def evaluate(
    folder: Path,
    options: RunOptions,
    thresholds: Thresholds,
    *,
    agents: Sequence[str],
    as_json: bool,
    html: Path | None,
    results: Path | None,
) -> None:
    """Run a folder's cases, and print the report.

    All that can be refused is refused before the first case runs.
    """
    settings, dataset = load_settings(), read_dataset(folder)
    thresholds.refuse_unmeasurable(dataset.cases)
    for path in filter(None, (html, results)):
        if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            raise SetupError(f"Cannot write {path}: {path.parent} is not a writable folder.")
    services = load_services(settings, agents)
    _warn(dataset.warnings())
    with sandbox_progress() as progress:
        run = await run_cases(dataset, options, settings, services, progress)
    _warn(run.warnings())
    report = Report.of(dataset, options, run, thresholds)
    if html:
        _write(html, html_report.render(report))
    if results:
        _write(results, "".join(f"{result.model_dump_json()}\n" for result in run.results))
    if as_json:
        print(report.model_dump_json(indent=2))
    else:
        print(describe_run(report))
        for table in tables(report):
            print_report_table(table)
    if missed := [f"{check.option} {check.limit:g}" for check in report.checks if not check.passed]:
        print(f"Missed: {', '.join(missed)}", file=sys.stderr)
        raise typer.Exit(MISSED)


def _warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)


def _write(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from None
