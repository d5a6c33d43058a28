"""`deskhand dead-letters`."""

from collections.abc import Sequence
from pathlib import Path

from deskhand.cli.database import migrated_database, operator_name
from deskhand.features.controls.dead_letter_store import DeadLetters
from deskhand.features.controls.dead_letters import redrive_dead_letters
from deskhand.infra.settings import SetupError, load_settings


async def show(*, data_dir: Path | None) -> None:
    async with migrated_database(load_settings(data_dir=data_dir)) as database:
        letters, last = DeadLetters(database), None
        while page := await letters.page(after=last, limit=100):
            for letter in page:
                # The key and the error can hold whatever was sent, so they are printed escaped.
                print(f"{letter.id}  {letter.buried_at:%Y-%m-%d %H:%M:%S}Z  to {letter.address}")
                print(f"  ticket {letter.key!r}: {letter.error!r}")
            last = page[-1].id
    if last is None:
        print("There are no dead letters.")


async def redrive(ids: Sequence[str] | None, *, data_dir: Path | None) -> None:
    """Mark these dead letters, or with None all, to be delivered again."""
    wanted = None if ids is None else sorted(set(ids))
    async with migrated_database(load_settings(data_dir=data_dir)) as database:
        count = await redrive_dead_letters(database, wanted, by=operator_name())
    print(f"{count} marked. The gateway delivers them again within a second, or when it starts.")
    if wanted and count < len(wanted):
        raise SetupError("Not every id was found. See: deskhand dead-letters list")
