"""`deskhand gaps`."""

from pathlib import Path

from deskhand.cli.database import existing_database
from deskhand.cli.evaluation.report_tables import gap_table
from deskhand.cli.report_output import print_report_table
from deskhand.features.search.gaps import find_gaps
from deskhand.infra.embeddings.embedder import Embedder
from deskhand.infra.settings import load_settings


async def show_gaps(*, last: int, top: int, as_json: bool, data_dir: Path | None) -> None:
    settings = load_settings(data_dir=data_dir)
    async with existing_database(settings) as database:
        gaps = await find_gaps(database, Embedder(settings.embedding), last=last, top=top)
    if as_json:
        print(gaps.model_dump_json(indent=2))
    elif gaps.groups:
        print_report_table(gap_table(gaps))
    else:
        print(f"No gaps: of {gaps.tickets:,} tickets, no two alike lack an article.")
