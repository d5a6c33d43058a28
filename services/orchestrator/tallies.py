"""Keeps the running totals that the dashboard shows."""

from collections.abc import Sequence

from sqlalchemy.ext.asyncio import AsyncConnection

from deskhand.services.orchestrator.change import Change
from deskhand.settings import Settings
from deskhand.store import Database


class Tallies:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings

    async def write(self, connection: AsyncConnection, changes: Sequence[Change]) -> None:
        """Within the transaction that commits `changes`, so exactly once."""
