"""Opens the databases and backups that `0.1.0/record.py` made with that release."""

import gzip
import json
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import asyncpg

from deskhand.cli.database import connected
from deskhand.features.data_care.restore import restore

FOLDER = Path(__file__).with_name("0.1.0")
TIME = re.compile(r"\d{4}-\d\d-\d\d([T ])\d\d:\d\d:\d\d")


class Recorded:
    """An installation that stopped `age` ago.

    Every time in its files moves by one amount, so deadlines, retention and closing after silence
    treat it alike on whichever day the tests run. Nothing else is changed.
    """

    def __init__(self, settings, age):
        self._settings = settings
        self._name = "postgres" if settings.database_url else "sqlite"
        text = self._path("json").read_text()
        stopped_at = datetime.fromisoformat(json.loads(text)["stopped_at"])
        self._shift = datetime.now(UTC) - age - stopped_at
        seen = json.loads(self._shifted(text))
        self.password, self.keys, self.shop = seen["password"], seen["keys"], seen["shop"]
        self.first_request = seen["first_request"]
        self.responses = seen["responses"]
        """What the release answered to GET, by path."""
        self.tickets = {
            name: self.responses[f"/v1/tickets/{key}"] for name, key in seen["tickets"].items()
        }

    async def load_database(self):
        script = self._shifted(self._path("sql").read_text())
        if url := self._settings.database_url:
            connection = await asyncpg.connect(url.get_secret_value())
            await connection.execute(script)
            await connection.close()
        else:
            with closing(sqlite3.connect(self._settings.data_file("deskhand.db"))) as connection:
                connection.executescript(script)
        self._settings.data_file("api-key").write_text(self.keys["generated"] + "\n")

    async def restore_backup(self):
        path = self._settings.data_file("old.backup")
        path.write_bytes(gzip.compress(self._backup().encode(), compresslevel=1))
        async with connected(self._settings) as database:
            await restore(database, path, moving=False, by="test")

    def rows(self, table):
        """Return a table's rows as the backup has them."""
        rows, section = [], {}
        for line in map(json.loads, self._backup().splitlines()):
            if isinstance(line, dict):
                section = line
            elif section["table"] == table:
                rows.append(dict(zip(section["columns"], line, strict=True)))
        return rows

    def _backup(self):
        return self._shifted(gzip.decompress(self._path("backup").read_bytes()).decode())

    def _path(self, extension):
        return FOLDER / f"{self._name}.{extension}"

    def _shifted(self, text):
        def shifted(time):
            return (datetime.fromisoformat(time[0]) + self._shift).isoformat(time[1], "seconds")

        return TIME.sub(shifted, text)
